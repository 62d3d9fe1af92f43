// The built CLI outgrows a window of 4,096 tokens on each real runtime. What fills it comes from the test.
import { expect, test } from 'vitest';
import { jsonLines, setUp } from '../support/cli.ts';
import { readTree } from '../support/folders.ts';
import { until } from '../support/until.ts';
import { MODEL, shareRuntime } from './support/model.ts';
import { engineOf, isRunning } from './support/processes.ts';
import { startRecorder } from './support/recorder.ts';
import { startLlamaServer, startOllama } from './support/servers.ts';

const WINDOW = 4096;
const TASK = 'I will send the harbour log in parts. Say in one sentence what each part is about.';
const MAX_TURNS = 12;
/** How a turn may end through the model's own fault. */
const MODELS_FAULT = /^(The reply was cut off at the output limit|Stopped at the limit of|The model gave (an|only))/;

async function behindRecorder(server, options = {}) {
  const { url, chats } = await startRecorder(server.url, options);
  return { settings: `model = "smol@${url}/v1"`, chats };
}

/** Each gives the model's settings and, for a server, the chat requests that it has had. */
const RUNTIMES = {
  embedded: async () => ({ settings: `model = ${JSON.stringify(MODEL)}\ncontext_window = ${WINDOW}` }),
  'llama-server': async () => behindRecorder(await startLlamaServer({ model: MODEL })),
  'llama-server behind a gateway': async () =>
    behindRecorder(await startLlamaServer({ model: MODEL }), { chatsOnly: true }),
  async Ollama() {
    const ollama = await startOllama();
    await ollama.create('smol', MODEL, `PARAMETER num_ctx ${WINDOW}`);
    return behindRecorder(ollama);
  },
};

/** The default model is the scripted one. `ask` gives a turn of the real one, as its events by type. */
async function start(runtime, options = {}) {
  const { settings, chats } = await RUNTIMES[runtime]();
  const request = 'request = { temperature = 0, max_tokens = 40, threads = 1 }';
  const homeFiles = { 'config.toml': `max_steps = 2\n[models.smol]\n${settings}\n${request}\n` };
  const cli = await setUp({ ...options, homeFiles });
  shareRuntime(cli.home);

  async function ask(...args) {
    const { child, done } = cli.start(['exec', '--json', '-m', 'smol', ...args]);
    let engine = 0;
    child.stdout.on('data', () => {
      if (runtime === 'embedded') engine ||= engineOf(child.pid);
    });
    const events = jsonLines((await done).stdout);
    // It outlives the CLI to save its state.
    if (engine) await until(() => !isRunning(engine));
    const all = (type) => events.filter((event) => event.type === type);
    const { outcome, error } = events.at(-1);
    if (outcome !== 'completed') expect(error).toMatch(MODELS_FAULT);
    expect(all('step_end')[0].usage.outputTokens).toBeGreaterThan(0);
    expect(all('status').at(-1).status.contextWindow).toBe(WINDOW);
    return all;
  }
  return { ...cli, chats, ask };
}

test.each(Object.keys(RUNTIMES))('%s: an overflow is recovered from', async (runtime) => {
  // This tokenizer takes several times the estimate for Armenian, so the history seems to fit.
  const files = { 'log.txt': 'Նավահանգիստը բացվեց առավոտյան և փակվեց երեկոյան\n'.repeat(45) };
  const steps = [{ calls: [['read', { path: 'log.txt' }]] }, { text: 'I have read it.' }];
  const { run, ask, chats } = await start(runtime, { files, steps });
  expect(await run(['exec', 'Read log.txt'])).toMatchObject({ code: 0 });

  const all = await ask('-c', 'What is the capital of France?');
  expect(all('reduced')[0].before).toBeGreaterThan(all('reduced')[0].after);
  expect(all('notice').filter(({ text }) => /window|token|fit/.test(text))).toEqual([]);
  if (!chats) return expect(all('reduced')[0].before).toBeGreaterThan(WINDOW);
  const holdingFile = chats.filter(({ text }) => text.split('Նավահանգիստը').length > 45);
  expect(holdingFile.length).toBeGreaterThan(0);
  for (const { status } of holdingFile) expect(status).toBe(400);
  expect(chats.at(-1)).toEqual({ status: 200, text: expect.stringContaining('Read log.txt') });
});

const SHIPS = ['Heron', 'Marlin', 'Osprey', 'Petrel', 'Tern'];
const CARGO = ['timber', 'salt', 'grain', 'wool', 'copper', 'tea', 'coal'];

function logPart(part) {
  const line = (_, at) =>
    `On day ${part * 50 + at}, the ${SHIPS[(part + at) % 5]} brought ${10 + at * part} tons of ${CARGO[(part * at) % 7]}.`;
  return `Part ${part} of the log:\n${Array.from({ length: 50 }, line).join('\n')}\nWhat is part ${part} about?`;
}

/** The digests in the session's file. */
function digestsIn(home) {
  const sessions = Object.entries(readTree(`${home}/sessions`)).filter(([name]) => name.endsWith('.jsonl'));
  return sessions.flatMap(([, text]) => jsonLines(text)).flatMap(({ cut }) => cut?.digest ?? []);
}

test.each(['embedded', 'llama-server'])("%s: the task's words last through two compactions", async (runtime) => {
  const { ask, chats = [], home } = await start(runtime);
  await ask(TASK);
  // A model that gives no summary gets a trim instead.
  for (let part = 1, compactions = 0; compactions < 2; part++) {
    expect(part).toBeLessThan(MAX_TURNS);
    const all = await ask('-c', logPart(part));
    compactions += all('reduced').filter(({ how }) => how === 'summary' || how === 'trim').length;
    for (const { text } of chats.slice(-1)) expect(text).toContain(logPart(part));
  }
  expect(digestsIn(home).length).toBeGreaterThanOrEqual(2);
  for (const digest of digestsIn(home)) expect(digest).toContain(TASK);
  for (const chat of chats) expect(chat).toEqual({ status: 200, text: expect.stringContaining(TASK) });
});
