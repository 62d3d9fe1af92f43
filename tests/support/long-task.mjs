// A seeded task of many steps, and a Chat Completions server that plays it in a window that it really enforces.
import http from 'node:http';
import { getEncoding } from 'js-tiktoken';

export const TASK = 'Rename `fetchRows` to `loadRows` — everywhere but in docs/ — and keep "legacy" mode working.';
export const SUMMARY_MARK = 'Goal: carry out the rename.';
const WORDS =
  'row table cursor index value parse fetch buffer config error result handler offset limit client stream'.split(' ');

function randomOf(seed) {
  let state = seed;
  return (below) => {
    state = (Math.imul(state, 1103515245) + 12345) >>> 0;
    return Math.floor((state / 2 ** 32) * below);
  };
}

/** Mostly small files and short reads, with some that are long, dense or not in English. */
export function longTask(seed, stepCount) {
  const random = randomOf(seed);
  const word = () => WORDS[random(WORDS.length)];
  const kinds = [
    () => `  const ${word()}${random(99)} = ${word()}.${word()}(${word()}, '${word()}');`,
    () => `The ${word()} of a ${word()} is read before its ${word()}, and then it is ${word()}.`,
    () => Array.from({ length: 6 }, () => random(2 ** 32).toString(16)).join(''),
    () => `// 这个函数读取第 ${random(999)} 行，然后返回结果。`,
  ];
  const files = {};
  for (let at = 0; at < 120; at++) {
    const line = kinds[[0, 0, 0, 0, 0, 1, 1, 2, 3][at % 9]];
    const length = at % 20 === 0 ? 300 : 5 + random(45);
    files[`src/part${at}.js`] = `${Array.from({ length }, line).join('\n')}\n`;
  }
  const read = () => ['read', { path: `src/part${random(120)}.js` }];
  const steps = Array.from({ length: stepCount }, (_, at) => {
    const roll = random(100);
    const text = roll % 4 === 0 ? `Step ${at}: the ${word()} comes next.` : undefined;
    if (roll < 55) return { text, calls: [read()] };
    if (roll < 62) return { text, calls: [read(), read(), read()] };
    if (roll < 75) return { text, calls: [['grep', { pattern: `${word()}${random(99)} =` }]] };
    if (roll < 80) return { text, calls: [['todo', { items: [{ text: `Finish step ${at}`, status: 'pending' }] }]] };
    if (roll < 85) return { thinking: kinds[1]().repeat(3), calls: [['glob', { pattern: `src/part${random(12)}*` }]] };
    return {
      text,
      calls: [['write', { path: `out/note${at}.txt`, content: `${kinds[0]()}\n`.repeat(1 + random(3)) }]],
    };
  });
  return { files, steps: [...steps, { text: 'Finished.' }] };
}

const counts = new Map();
let encoding;

function countTokens(text) {
  encoding ??= getEncoding('o200k_base');
  if (!counts.has(text)) counts.set(text, encoding.encode(text, [], []).length);
  return counts.get(text);
}

/** A prompt as a chat template would lay it out: the tools, then one piece for each message. */
function piecesOf({ tools = [], messages }) {
  const calls = (message) => (message.tool_calls ?? []).map((call) => call.function.name + call.function.arguments);
  const textOf = (message) => [message.role, message.reasoning_content, message.content, ...calls(message)].join('\n');
  return [JSON.stringify(tools), ...messages.map(textOf)];
}

const frame = (fields) => `data: ${JSON.stringify(fields)}\n\n`;
const delta = (fields, finish_reason = null) => frame({ choices: [{ index: 0, delta: fields, finish_reason }] });

/**
 * `tells` is how the window becomes known: `announces`, `in errors` or `never`. `appetite` scales its tokenizer.
 * Each of `requests` is `{ tokens, cached, extends, isSummary, isRefused, text, arrivedAt, endedAt }`.
 */
export async function startWindowServer(steps, { window, tells = 'announces', appetite = 1, reportsUsage = true }) {
  const state = { steps: [...steps], requests: [], window, summarize: () => ({ text: summaryText() }) };
  const summaryText = () => `${SUMMARY_MARK}\n${'State: the work goes on, file by file. '.repeat(200)}`;
  const tokensOf = (pieces) => Math.ceil(pieces.reduce((sum, piece) => sum + 4 + countTokens(piece), 0) * appetite);
  let cache = [];

  function answer(body, request, response) {
    const pieces = piecesOf(body);
    const shared = cache.findIndex((piece, at) => piece !== pieces[at]);
    // A user message that follows another is merged into it.
    const isMerged = shared === cache.length - 1 && pieces[shared]?.startsWith(cache[shared]);
    const isExtension = shared < 0 || isMerged;
    const [tokens, cached] = [pieces, isExtension ? cache : cache.slice(0, shared)].map(tokensOf);
    const isSummary = pieces.at(-1).includes('Summarise the work so far');
    const isRefused = tokens + (body.max_tokens ?? 1) > state.window;
    Object.assign(request, { tokens, cached, extends: isExtension, isSummary, isRefused, text: pieces.join('\n') });
    if (isRefused) {
      const sizes = `This model's maximum context length is ${state.window} tokens. However, your messages resulted in ${tokens} tokens.`;
      const error = { code: 'context_length_exceeded', message: tells === 'never' ? 'Too long.' : sizes };
      return response.writeHead(400).end(JSON.stringify({ error }));
    }
    cache = pieces;
    const step = isSummary ? state.summarize(request) : state.steps.shift();
    if (step?.hangs) return;
    if (!step || step.status) return response.writeHead(step?.status ?? 404).end('{}');
    const id = (index) => `call${state.requests.length}x${index}`;
    const tool_calls = step.calls?.map(([name, args], index) => ({
      index,
      id: id(index),
      function: { name, arguments: JSON.stringify(args) },
    }));
    const usage = { prompt_tokens: tokens, completion_tokens: 20, prompt_tokens_details: { cached_tokens: cached } };
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    if (step.thinking) response.write(delta({ reasoning_content: step.thinking }));
    response.write(delta({ content: step.text, tool_calls }, tool_calls ? 'tool_calls' : 'stop'));
    request.endedAt = performance.now();
    response.end(`${reportsUsage ? frame({ choices: [], usage }) : ''}data: [DONE]\n\n`);
  }

  const server = http.createServer({ noDelay: true }, (incoming, response) => {
    const parts = [];
    incoming.on('data', (part) => parts.push(part));
    incoming.on('end', () => {
      if (incoming.method === 'POST' && incoming.url.endsWith('/chat/completions')) {
        const request = { arrivedAt: performance.now() };
        state.requests.push(request);
        return answer(JSON.parse(Buffer.concat(parts)), request, response);
      }
      if (tells !== 'announces' || !incoming.url.endsWith('/models')) return response.writeHead(404).end();
      response.end(JSON.stringify({ data: [{ id: 'test-model', owned_by: 'tests', max_model_len: state.window }] }));
    });
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  return Object.assign(state, {
    url: `http://127.0.0.1:${server.address().port}/v1`,
    close: () => server.close().closeAllConnections(),
  });
}

/** The share of all prompt tokens that a server with one slot need not compute again. */
export function reusableShare(requests) {
  const taken = requests.filter(({ isRefused }) => !isRefused);
  const sum = (key) => taken.reduce((total, request) => total + request[key], 0);
  return sum('cached') / sum('tokens');
}
