// A scripted model on loopback that speaks Chat Completions, Responses, Anthropic Messages and Ollama's API.
// Each request takes a step:
//   { thinking, text, calls }   a reply; `calls` is [[name, arguments]], arguments an object or raw JSON text.
//                               `text` may be a list of chunks, and of promises to wait for between them.
//   { status, body, headers }   an error
//   (request, response) => …    returns a step, or nothing after answering by itself
import http from 'node:http';
import { onTestFinished } from 'vitest';

export const sse = (data, event = '') =>
  `${event && `event: ${event}\n`}data: ${typeof data === 'string' ? data : JSON.stringify(data)}\n\n`;

const jsonOf = (args) => (typeof args === 'string' ? args : JSON.stringify(args));
const isWait = (chunk) => typeof chunk !== 'string';

function* chatFrames({ thinking, text = [], calls = [], finish }, id, inputTokens) {
  const delta = (fields, finish_reason = null) => sse({ choices: [{ index: 0, delta: fields, finish_reason }] });
  yield delta({ role: 'assistant' });
  if (thinking) yield delta({ reasoning_content: thinking });
  for (const chunk of [text].flat()) yield isWait(chunk) ? chunk : delta({ content: chunk });
  for (const [index, [name, args]] of calls.entries()) {
    const call = { index, id: `call${id}x${index}`, type: 'function', function: { name, arguments: jsonOf(args) } };
    yield delta({ tool_calls: [call] });
  }
  yield delta({}, finish ?? (calls.length ? 'tool_calls' : 'stop'));
  yield sse({ choices: [], usage: { prompt_tokens: inputTokens, completion_tokens: 20 } });
  yield sse('[DONE]');
}

function* anthropicFrames({ thinking, text = [], calls = [], finish }, id, inputTokens) {
  const event = (type, fields = {}) => sse({ type, ...fields }, type);
  let index = 0;
  function* block(content_block, deltas) {
    yield event('content_block_start', { index, content_block });
    for (const delta of deltas) yield delta.type ? event('content_block_delta', { index, delta }) : delta;
    yield event('content_block_stop', { index: index++ });
  }
  yield event('message_start', { message: { role: 'assistant', content: [], usage: { input_tokens: inputTokens } } });
  if (thinking) {
    yield* block({ type: 'thinking', thinking: '', signature: '' }, [
      { type: 'thinking_delta', thinking },
      { type: 'signature_delta', signature: `signature-${id}` },
    ]);
  }
  const chunks = [text].flat().map((chunk) => (isWait(chunk) ? chunk : { type: 'text_delta', text: chunk }));
  if (chunks.length) yield* block({ type: 'text', text: '' }, chunks);
  for (const [at, [name, args]] of calls.entries()) {
    const use = { type: 'tool_use', id: `toolu_${id}x${at}`, name, input: {} };
    yield* block(use, [{ type: 'input_json_delta', partial_json: jsonOf(args) }]);
  }
  const stop_reason = finish ?? (calls.length ? 'tool_use' : 'end_turn');
  yield event('message_delta', { delta: { stop_reason }, usage: { output_tokens: 20 } });
  yield event('message_stop');
}

function* responsesFrames({ thinking, text = [], calls = [], finish }, id, inputTokens) {
  const event = (type, fields = {}) => sse({ type, ...fields }, type);
  const output = [];
  function* item(start, deltaType, deltas, rest) {
    const at = { output_index: output.length };
    yield event('response.output_item.added', { ...at, item: start });
    for (const delta of deltas) {
      yield isWait(delta) ? delta : event(`response.${deltaType}.delta`, { ...at, item_id: start.id, delta });
    }
    output.push({ ...start, ...rest });
    yield event('response.output_item.done', { ...at, item: output.at(-1) });
  }
  yield event('response.created', { response: { status: 'in_progress', output: [], error: null } });
  if (thinking) {
    const rest = { summary: [{ type: 'summary_text', text: thinking }], encrypted_content: `sealed-${id}` };
    yield* item({ type: 'reasoning', id: `rs_${id}`, summary: [] }, 'reasoning_summary_text', [thinking], rest);
  }
  const chunks = [text].flat();
  if (chunks.length) {
    const content = [{ type: 'output_text', text: chunks.filter((chunk) => !isWait(chunk)).join('') }];
    yield* item({ type: 'message', id: `msg_${id}`, role: 'assistant' }, 'output_text', chunks, { content });
  }
  for (const [at, [name, args]] of calls.entries()) {
    const call = { type: 'function_call', id: `fc_${id}x${at}`, call_id: `call_${id}x${at}`, name, arguments: '' };
    yield* item(call, 'function_call_arguments', [jsonOf(args)], { arguments: jsonOf(args) });
  }
  const status = finish ? 'incomplete' : 'completed';
  const usage = { input_tokens: inputTokens, output_tokens: 20 };
  yield event(`response.${status}`, {
    response: { status, output, usage, incomplete_details: finish && { reason: finish } },
  });
}

function* ollamaFrames({ thinking, text = [], calls = [], finish = 'stop', promptTokens }, _id, inputTokens) {
  const line = (message, rest = { done: false }) =>
    `${JSON.stringify({ message: { role: 'assistant', content: '', ...message }, ...rest })}\n`;
  if (thinking) yield line({ thinking });
  for (const chunk of [text].flat()) yield isWait(chunk) ? chunk : line({ content: chunk });
  for (const [index, [name, args]] of calls.entries()) {
    yield line({ tool_calls: [{ function: { index, name, arguments: args } }] });
  }
  yield line({}, { done: true, done_reason: finish, prompt_eval_count: promptTokens ?? inputTokens, eval_count: 20 });
}

/**
 * `steps` stays live: push more at any time. A request is `{ url, headers, raw, body }`. `routes` answers other paths
 * with JSON, or a function of the body that gives it, or `{ httpStatus, ...json }`. `sideRequests` records those.
 */
export async function startModel(steps = [], routes = {}) {
  const requests = [];
  const sideRequests = [];
  const server = http.createServer(async (incoming, response) => {
    const chunks = [];
    incoming.on('data', (chunk) => chunks.push(chunk));
    await new Promise((resolve) => incoming.on('end', resolve));
    const raw = Buffer.concat(chunks).toString();
    const request = { url: incoming.url, headers: incoming.headers, raw, body: raw && JSON.parse(raw) };
    const route = routes[request.url];
    if (route || incoming.method !== 'POST') {
      sideRequests.push(request);
      const answer = typeof route === 'function' ? await route(request.body) : route;
      const { httpStatus = 200, ...json } = answer ?? { httpStatus: 404 };
      return void response.writeHead(httpStatus, { 'content-type': 'application/json' }).end(JSON.stringify(json));
    }
    const id = requests.push(request);
    let step = steps.shift() ?? { status: 404, body: { error: { message: 'The script has no more steps.' } } };
    if (typeof step === 'function') step = await step(request, response);
    if (!step) return;
    if (step.status) {
      response.writeHead(step.status, { 'content-type': 'application/json', ...step.headers });
      return void response.end(jsonOf(step.body ?? { error: { message: 'Scripted failure.' } }));
    }
    const isOllama = request.url === '/api/chat';
    response.writeHead(200, { 'content-type': isOllama ? 'application/x-ndjson' : 'text/event-stream' });
    const last = /\/(messages|responses)\b/.exec(request.url)?.[1];
    const frames = isOllama
      ? ollamaFrames
      : ({ messages: anthropicFrames, responses: responsesFrames }[last] ?? chatFrames);
    for (const frame of frames(step, id, Math.ceil(raw.length / 4))) {
      if (isWait(frame)) await frame;
      else response.write(frame);
    }
    response.end();
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    steps,
    requests,
    stop: () => new Promise((resolve) => server.close(resolve)),
    sideRequests,
    server,
    /** The text of each tool result in the newest Chat Completions request. */
    results: () => requests.at(-1).body.messages.flatMap((message) => (message.role === 'tool' ? message.content : [])),
  };
}

/** A promise to put among a reply's chunks, and the function that lets the reply go on. */
export function gate() {
  let open = () => {};
  const closed = new Promise((resolve) => {
    open = resolve;
  });
  return { closed, open };
}
