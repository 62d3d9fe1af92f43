// npm run bench:embedded. Everything runs SmolLM2 135M on one thread, greedily. Each figure is given by the clock and
// by the CPU time of this process and its children (Linux only), which is the one to trust on a busy machine.
// Put a llama-server that was built for this CPU on the PATH: conda-forge's uses no AVX, and is easy to beat.
import fs from 'node:fs';
import path from 'node:path';
import { afterAll, test } from 'vitest';
import { packagePath } from '../src/system/paths.ts';
import { replyTo, resultOf, user } from '../tests/embedded/reply.ts';
import { formatOf } from '../tests/embedded/templates.ts';
import { TOOLS } from '../tests/embedded/tools.ts';
import { MODEL, REQUEST, realProvider, shareRuntime } from '../tests/real/support/model.ts';
import { startLlamaServer } from '../tests/real/support/servers.ts';
import { tempFolder } from '../tests/support/folders.ts';

const RUNS = 3;
/** A reply takes half a second, which a moment of noise can double. */
const PAIRS = 15;
const SYSTEM = fs.readFileSync(packagePath('config/system-prompt.md'), 'utf8');
const ask = (...messages) => ({ system: SYSTEM, tools: TOOLS.slice(0, 6), messages });
const assistant = (...parts) => ({ role: 'assistant', model: '', parts });
const TRIVIAL = { system: '', tools: [], messages: [] };
const STORY = user('Tell me a long story about a lighthouse keeper.');
const CODE = `def summarise(orders, tax_rate):
    """Returns the number of paid orders and their total with tax."""
    paid = [order for order in orders if order.status == "paid"]
    total = 0
    for order in paid:
        for line in order.lines:
            total += line.price * line.quantity
        if order.discount:
            total -= order.discount.amount
    return {"count": len(paid), "total": round(total * (1 + tax_rate), 2)}`;
const LOOP = CODE.split('\n').slice(3, 7).join('\n');
const NOTE =
  'Orders are paid by card or by invoice. A paid order is packed on the same day, and an unpaid one is held for two ' +
  'weeks. Refunds go back the way that the money came, once the warehouse has seen the goods.';

const rows = [];
const row = (label, write) => rows.push(`| ${label} | ${['wall', 'cpu'].map(write).join(' | ')} |`);
afterAll(() => console.log(['', '| | By the clock | By CPU time |', '|---|--:|--:|', ...rows].join('\n')));

function cpuMs(pid) {
  const read = (task, file) => fs.readFileSync(`/proc/${pid}/task/${task}/${file}`, 'utf8').split(' ').filter(Boolean);
  const ofTask = (task) =>
    read(task, 'children').reduce((ms, child) => ms + cpuMs(child), read(task, 'schedstat')[0] / 1e6);
  return fs.readdirSync(`/proc/${pid}/task`).reduce((ms, task) => ms + ofTask(task), 0);
}
const now = () => ({ wall: performance.now(), cpu: process.platform === 'linux' ? cpuMs(process.pid) : Number.NaN });
const between = (from, to) => ({ wall: to.wall - from.wall, cpu: to.cpu - from.cpu });
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

async function timed(run) {
  const start = now();
  return { ...(await run()), took: between(start, now()) };
}

const embedded = (provider, request) =>
  timed(async () => {
    const reply = await replyTo(provider, request);
    const { inputTokens, cachedTokens, outputTokens } = reply.finish.usage;
    // Ending the turn takes a token too, as llama-server counts.
    return { reply, read: inputTokens - cachedTokens, written: outputTokens + Number(reply.finish.reason === 'stop') };
  });

const served = (url, prompt, cache_prompt) =>
  timed(async () => {
    const body = JSON.stringify({ prompt, temperature: 0, n_predict: REQUEST.max_tokens, cache_prompt });
    const { timings } = await (await fetch(`${url}/completion`, { method: 'POST', body })).json();
    return { read: timings.prompt_n, written: timings.predicted_n };
  });

/** Loads the model, and has it forget what it has read. */
const reset = (provider) => new Promise((resolve) => provider.warmUp(TRIVIAL, (progress) => progress || resolve()));
// A call shows only once it has been written, so a request is sent twice: the second has nothing to read.
const writeRate = (runs, clock) => median(runs.map(({ again }) => (again.written * 1000) / again.took[clock]));
const readRate = (runs, clock) =>
  median(
    runs.map(
      ({ cold, again }) => (cold.read * 1000) / (cold.took[clock] - (again.took[clock] * cold.written) / again.written),
    ),
  );
const pair = (a, b) => `${a.toFixed(0)} / ${b.toFixed(0)} = ${(a / b).toFixed(2)}`;

test.each([
  ['with tools', ask(STORY)],
  // About as long, and with no grammar on either side.
  ['without tools', { system: SYSTEM + JSON.stringify(TOOLS.slice(0, 6)), tools: [], messages: [STORY] }],
])('against llama-server, %s', async (kind, request) => {
  const { url } = await startLlamaServer({ model: MODEL, args: ['-ngl', 0] });
  const provider = realProvider({ request: { ...REQUEST, saved_state_mb: 0, prompt_lookup: false } });
  // The server gets the very text that Oxbow writes, and no grammar.
  const { chat_template } = await (await fetch(`${url}/props`)).json();
  const prompt = formatOf(chat_template).writer.pieces(request).join('');
  const [ours, theirs] = [[], []];
  while (ours.length < PAIRS) {
    await reset(provider);
    ours.push({ cold: await embedded(provider, request), again: await embedded(provider, request) });
    theirs.push({ cold: await served(url, prompt, false), again: await served(url, prompt, true) });
  }
  // A process that ends takes its CPU time with it, which must not happen during the next measurement.
  await provider.unload();
  const sizes = (field) => `${ours[0].cold[field]} and ${theirs[0].cold[field]} tokens`;
  for (const [label, field, rate] of [
    ['Prefill', 'read', readRate],
    ['Generation', 'written', writeRate],
  ]) {
    row(`${label} ${kind}, tokens/s: Oxbow / llama-server (${sizes(field)})`, (clock) =>
      pair(rate(ours, clock), rate(theirs, clock)),
    );
  }
});

test('saved state', async () => {
  const paths = shareRuntime(tempFolder());
  const firstToken = async (request, max_tokens = 1) => {
    const provider = realProvider({ request: { ...REQUEST, max_tokens } }, paths);
    const start = now();
    await reset(provider);
    const loading = between(start, now());
    const run = await embedded(provider, request);
    await provider.unload();
    return { ...run, loading };
  };
  const forget = () => fs.rmSync(path.join(paths.cache, 'model-states'), { recursive: true });
  const report = (label, saved, cold) => {
    row(`${label}, ms to the first token: saved / cold (${saved.read} and ${cold.read} tokens read)`, (clock) =>
      pair(saved.took[clock], cold.took[clock]),
    );
    const whole = (run, clock) => run.loading[clock] + run.took[clock];
    row('The same with the loading of the model', (clock) => pair(whole(saved, clock), whole(cold, clock)));
  };
  const cold = await firstToken(ask(user('What is the capital of France?')));
  report('New session', await firstToken(ask(user('Which river runs through Cairo?'))), cold);

  const long = user(`${`${CODE}\n\n${NOTE}\n\n`.repeat(10)}What is this about?`);
  const resumed = ask(long, (await firstToken(ask(long), 100)).reply.message, user('Thank you. Is it Python?'));
  const saved = await firstToken(resumed);
  forget();
  report('Resume', saved, await firstToken(resumed));
});

test('prompt lookup', async () => {
  const [on, off] = [true, false].map((prompt_lookup) =>
    realProvider({ request: { ...REQUEST, max_tokens: 160, prompt_lookup } }),
  );
  // This model edits only by example, so it has made the same edit in other files.
  const task = (file) => user(`Make the total a float in ${file}`);
  const examples = ['a.py', 'b.py'].flatMap((file) => {
    const args = { path: file, old_text: LOOP, new_text: LOOP.replace('0', '0.0') };
    const call = { type: 'call', id: 'abcdefghi', name: 'edit', args };
    return [task(file), assistant(call), resultOf(call, 'Edited.'), assistant({ type: 'text', text: 'Done.' })];
  });
  const tasks = {
    'an edit call': { system: '', tools: TOOLS.slice(2, 3), messages: [...examples, task('c.py')] },
    'a rewrite of code': { ...TRIVIAL, messages: [user(`Rename tax_rate to rate:\n\n\`\`\`python\n${CODE}\n\`\`\``)] },
    prose: { ...TRIVIAL, messages: [STORY] },
  };
  for (const [label, request] of Object.entries(tasks)) {
    const [guessed, plain] = [[], []];
    for (const provider of [on, off]) await replyTo(provider, request);
    while (plain.length < RUNS) {
      guessed.push({ again: await embedded(on, request) });
      plain.push({ again: await embedded(off, request) });
    }
    const output = ({ again: { reply } }) => JSON.stringify([reply.text, reply.calls.map((call) => call.args)]);
    const isSame = guessed.every((run, index) => output(run) === output(plain[index]));
    row(
      `Lookup in ${label}, tokens/s: on / off (${plain[0].again.written} tokens, ${isSame ? 'same' : 'DIFFERENT'} output)`,
      (clock) => pair(writeRate(guessed, clock), writeRate(plain, clock)),
    );
  }
});
