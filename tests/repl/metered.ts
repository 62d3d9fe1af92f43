import { sse } from '../support/model-server.ts';

/** About `tokens` tokens. */
export const words = (tokens) => 'the cat sat and ate '.repeat(tokens / 5).trim();

/** A step that reports `usage`, or with null none. */
export function metered(step, usage) {
  return (_request, response) => {
    const delta = { content: step.text, reasoning_content: step.thinking };
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end(sse({ choices: [{ index: 0, delta, finish_reason: 'stop' }], usage }) + sse('[DONE]'));
  };
}

export async function say(tty, text, answer) {
  tty.send(text);
  await tty.waitFor(answer);
  await tty.idle();
}

export async function quit(tty) {
  tty.send('/quit');
  await tty.exited();
}
