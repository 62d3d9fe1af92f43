// An editor on the SDK's client. All that the agent prints is held to the protocol's own JSON Schema.
import { createRequire } from 'node:module';
import { Readable, Writable } from 'node:stream';
import { client, ndJsonStream, PROTOCOL_VERSION } from '@agentclientprotocol/sdk';
import { Validator } from '@cfworker/json-schema';
import { expect, onTestFinished } from 'vitest';

const schema = createRequire(import.meta.url)('@agentclientprotocol/sdk/schema/v1/schema.json');
const validators = new Map();

function expectValid(value, method, ending) {
  const [name] = Object.entries(schema.$defs).find(([key, type]) => type['x-method'] === method && ending.test(key));
  if (!validators.has(name))
    validators.set(name, new Validator({ $defs: schema.$defs, $ref: `#/$defs/${name}` }, { defaultDraft: '2020-12' }));
  expect(validators.get(name).validate(value).errors, JSON.stringify(value)).toEqual([]);
}

/** `picks` holds the id of the option for each permission request, or a function of the request. `texts` fill forms. */
export async function openEditor(cli, { args = [], capabilities = {}, env = {} } = {}) {
  const { child, output, done } = cli.start(['acp', ...args], { stdin: null, env });
  const [updates, asked, picks, texts] = [[], [], [], []];
  const { agent } = client()
    .onNotification('session/update', ({ params }) => void updates.push({ ...params.update, in: params.sessionId }))
    .onRequest('session/request_permission', async ({ params }) => {
      asked.push(params);
      const pick = picks.shift();
      const optionId = typeof pick === 'function' ? await pick(params) : pick;
      return { outcome: optionId ? { outcome: 'selected', optionId } : { outcome: 'cancelled' } };
    })
    .onRequest('elicitation/create', () => ({ action: 'accept', content: { text: texts.shift() } }))
    .connect(
      ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout).pipeThrough(new TextEncoderStream())),
    );
  onTestFinished(() => {
    for (const line of output.stdout.split('\n').slice(0, -1)) {
      const { jsonrpc, method, params } = JSON.parse(line);
      expect(jsonrpc).toBe('2.0');
      if (method) expectValid(params, method, /(Request|Notification)$/);
    }
    expect(output.stderr).toBe('');
  });

  async function request(method, params) {
    const result = await agent.request(method, params);
    expectValid(result, method, /Response$/);
    return result;
  }
  const of = (kind) => updates.filter(({ sessionUpdate }) => sessionUpdate === kind);
  const editor = {
    child,
    output,
    done,
    agent,
    request,
    updates,
    asked,
    picks,
    texts,
    of,
    sessionId: '',
    hello: await request('initialize', { protocolVersion: PROTOCOL_VERSION, clientCapabilities: capabilities }),
    async open(more = {}) {
      const opened = await request('session/new', { cwd: cli.cwd, mcpServers: [], ...more });
      editor.sessionId = opened.sessionId;
      return opened;
    },
    load(sessionId, method = 'session/load') {
      editor.sessionId = sessionId;
      return request(method, { sessionId, cwd: cli.cwd, mcpServers: [] });
    },
    async prompt(...blocks) {
      const prompt = blocks.map((block) => (typeof block === 'string' ? { type: 'text', text: block } : block));
      return (await request('session/prompt', { sessionId: editor.sessionId, prompt })).stopReason;
    },
    cancel: () => agent.notify('session/cancel', { sessionId: editor.sessionId }),
    set: (configId, value) => request('session/set_config_option', { sessionId: editor.sessionId, configId, value }),
    said: (kind = 'agent_message_chunk') =>
      of(kind)
        .map(({ content }) => content.text)
        .join(''),
    /** Each call as the editor shows it now. */
    calls: () =>
      of('tool_call').map(({ toolCallId }) =>
        Object.assign({}, ...updates.filter((update) => update.toolCallId === toolCallId)),
      ),
  };
  return editor;
}
