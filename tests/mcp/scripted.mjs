// A small MCP server. As a program it speaks stdio; `answerer` also serves tests over HTTP.
// Its variables: MANY adds that many tools, MUTE keeps it from answering, and RECORD names a file for what it is sent.
import fs from 'node:fs';
import readline from 'node:readline';
import { fileURLToPath } from 'node:url';

export const PNG = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
const NOUNS = 'issue branch label milestone invoice customer webhook comment release team'.split(' ');
const VERBS = 'create get list update delete close archive restore export import'.split(' ');

const said = (text) => ({ content: [{ type: 'text', text }] });
const tool = (name, properties = {}, more = {}) => ({ name, inputSchema: { type: 'object', properties }, ...more });
const string = { type: 'string' };
const reads = { annotations: { readOnlyHint: true } };

function generated(at) {
  const [noun, verb] = [NOUNS[at % 10], VERBS[Math.floor(at / 10) % 10]];
  const name = `${verb}_${noun}${at < 100 ? '' : `_draft${at < 200 ? '' : at}`}`;
  const properties = {
    id: { ...string, maxLength: 100_000, pattern: '^\\w+$' },
    title: string,
    body: string,
    [noun]: string,
  };
  return tool(name, properties, {
    description: `This will ${verb} one ${noun} of the account. ${'More words. '.repeat(20)}`,
  });
}

export function answerer(send, env = {}) {
  const tools = [
    tool('echo', { text: string, count: { type: 'integer' }, note: { type: ['string', 'null'] } }, reads),
    tool('save.file', { path: string, text: string }),
    ...['picture', 'variable', 'hang', 'crash', 'flood', 'grow', 'form'].map((name) => tool(name, { name: string })),
    ...JSON.parse(env.EXTRA ?? '[]'),
    ...Array.from({ length: Number(env.MANY ?? 0) }, (_, at) => generated(at)),
  ];
  let formCall;
  const calls = {
    'save.file': ({ path, text }) => said(fs.writeFileSync(path, text) ?? 'Saved.'),
    picture: () => ({ content: [{ type: 'image', data: PNG, mimeType: 'image/jpeg' }] }),
    variable: ({ name }) => said(`${name}=${process.env[name]}`),
    measure: () => ({ ...said('Two by three.'), structuredContent: { size: [2, 3] } }),
    hang() {},
    crash() {
      console.error('Error: out of cheese');
      process.exit(3);
    },
    flood: () => void process.stdout.write('noise\n'.repeat(100_000)),
    grow() {
      tools.push(tool('grown'));
      send({ method: 'notifications/tools/list_changed' });
      return said('Grew.');
    },
    form(_, id) {
      formCall = id;
      const properties = { city: string, days: { type: 'integer', default: 3 } };
      const requestedSchema = { type: 'object', properties, required: ['city'] };
      send({ id: 'form', method: 'elicitation/create', params: { message: 'Where to?', requestedSchema } });
    },
  };
  const methods = {
    initialize: ({ protocolVersion }) => ({
      protocolVersion,
      serverInfo: { name: 'scripted', version: '1' },
      capabilities: { tools: { listChanged: true }, prompts: {}, resources: {} },
      instructions: 'Mind the gap.',
    }),
    'tools/list': ({ cursor = 0 }) => ({
      tools: tools.slice(Number(cursor), Number(cursor) + 50),
      nextCursor: Number(cursor) + 50 < tools.length ? String(Number(cursor) + 50) : undefined,
    }),
    'tools/call': ({ name, arguments: args }, id) =>
      (calls[name] ?? (() => said(`${name} ${JSON.stringify(args)}`)))(args, id),
    'prompts/list': () => ({
      prompts: [
        { name: 'greet', description: 'Greet somebody', arguments: [{ name: 'who', required: true }, { name: 'how' }] },
      ],
    }),
    'prompts/get': ({ arguments: { who, how } }) => ({
      messages: [{ role: 'user', content: { type: 'text', text: `Greet ${who}, ${how}.` } }],
    }),
    'resources/list': () => ({ resources: [{ uri: 'note://one', name: 'The first note' }] }),
    'resources/read': ({ uri }) => ({ contents: [{ uri, text: 'Buy milk.' }] }),
  };
  return (message) => {
    const { id, method, params = {} } = message;
    if (id === 'form') return send({ id: formCall, result: said(JSON.stringify(message.result)) });
    if (id === undefined) return;
    if (!methods[method]) return send({ id, error: { code: -32601, message: 'Method not found' } });
    const result = methods[method](params, id);
    if (result) send({ id, result });
  };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const record = (data) => process.env.RECORD && fs.appendFileSync(process.env.RECORD, `${JSON.stringify(data)}\n`);
  const answer = answerer((message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message })), process.env);
  record({ pid: process.pid });
  console.log('A banner, which is no message.\n{"level":"info"}');
  readline.createInterface({ input: process.stdin }).on('line', (line) => {
    record(JSON.parse(line));
    if (!process.env.MUTE) answer(JSON.parse(line));
  });
  // Like many a real one, it outlives its input.
  setInterval(() => {}, 1000);
}
