import { once } from 'node:events';
import http from 'node:http';
import { buffer } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

const CHAT_ROUTE = /^\/(v1\/chat\/completions|api\/chat)$/;

/**
 * Passes requests on to the server at `target`, and keeps the text and the status of each chat request. With
 * `chatsOnly` it answers all else with 404, as a gateway does that hides what is behind it.
 */
export async function startRecorder(target, { chatsOnly = false } = {}) {
  const chats = [];
  const server = http.createServer(async (incoming, response) => {
    const body = await buffer(incoming);
    const isChat = CHAT_ROUTE.test(incoming.url);
    if (chatsOnly && !isChat) return response.writeHead(404).end();
    const onward = http.request(target + incoming.url, { method: incoming.method, agent: false }, (answer) => {
      if (isChat) {
        const texts = JSON.parse(body).messages.map(({ content }) => content);
        chats.push({ status: answer.statusCode, text: texts.join('\n') });
      }
      answer.on('error', () => response.destroy()).pipe(response.writeHead(answer.statusCode, answer.headers));
    });
    onward.on('error', () => response.destroy()).end(body);
    response.on('close', () => onward.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, chats };
}
