// How soon a key shows, and how soon `@` completes, where the draft, the session or the project is large.
import assert from 'node:assert';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { percentile } from './percentile.mjs';
import { model, scratch, timeOxbow, withRepl } from './product.mjs';

const KEY_GAP_MS = 130;
const WORDS = 'account billing client driver event filter gateway handler index journal model parser route'.split(' ');
const NEEDLE = 'packages/numbers/src/math.js';

const range = (length) => Array.from({ length }, (_, at) => at);
const pasted = (text) => `\x1b[200~${text}\x1b[201~`;

function folder(name) {
  const root = path.join(scratch, name);
  fs.mkdirSync(root, { recursive: true });
  return root;
}

const p95 = (values) => percentile(values, 0.95);

/** 60 keys, each a letter that is not on the screen yet. */
async function echo(repl, name) {
  const [delays, costs] = [[], []];
  for (const at of range(60)) {
    const key = String.fromCharCode(0x410 + at);
    const [cpuMs, typedAt] = [repl.mainCpuMs(), performance.now()];
    repl.type(key);
    delays.push((await repl.shown(key)) - typedAt);
    await sleep(10);
    costs.push(repl.mainCpuMs() - cpuMs);
    await sleep(KEY_GAP_MS);
  }
  return { [`${name}: key echo, p95 ms`]: p95(delays), [`${name}: CPU for a key, p95 ms`]: p95(costs) };
}

const inRepl = (args, ready, use) =>
  withRepl(args, async (repl) => {
    await repl.shown(ready);
    await sleep(500);
    return use(repl);
  });

async function longSession() {
  const root = folder('composer-session');
  await timeOxbow('config', 'set', 'max_steps', '2000');
  model.play([...range(1000).map((at) => ({ call: ['think', { thought: `Step ${at}.` }] })), { text: 'Finished.' }]);
  await timeOxbow('exec', '-C', root, 'task');
  const args = ['-C', root, '-c'];
  const quiet = await inRepl(args, 'Finished.', (repl) => echo(repl, '2,000 messages'));
  model.play([{ chunks: range(15_000).map((at) => (at % 40 ? 'word ' : '\n\n')), perSecond: 1000 }]);
  const streaming = await inRepl(args, 'Finished.', async (repl) => {
    repl.type('go on\r');
    await repl.shown('word');
    return echo(repl, '2,000 messages, streaming');
  });
  return { ...quiet, ...streaming };
}

const afterPaste = (name, text) =>
  inRepl([], 'scripted', async (repl) => {
    const pastedAt = performance.now();
    repl.type(pasted(text));
    const foldMs = (await repl.shown('[Pasted')) - pastedAt;
    repl.type('\x1be');
    await repl.shown('more');
    const unfolded = await echo(repl, `${name}, unfolded`);
    repl.type(`\x03${pasted(text)}`);
    await repl.shown('[Pasted');
    return {
      [`${name}: until it shows, ms`]: foldMs,
      ...(await echo(repl, name)),
      ...unfolded,
    };
  });

function writeTree(count) {
  const root = folder(`composer-${count}`);
  if (fs.existsSync(path.join(root, NEEDLE))) return root;
  const word = (at) => WORDS[Math.floor(at) % WORDS.length];
  const files = range(count - 1).map(
    (at) =>
      `packages/${word(at / 50)}-${Math.floor(at / 650)}/src/${word(at / 10)}/${word(at)}-${word(at / 7)}${at}.ts`,
  );
  for (const file of [...files, NEEDLE]) {
    fs.mkdirSync(path.dirname(path.join(root, file)), { recursive: true });
    fs.writeFileSync(path.join(root, file), '');
  }
  return root;
}

/** When the screen first changed after `key`, when it last did, and the CPU that all of it took. */
async function framesAfter(repl, key) {
  const [cpuMs, typedAt] = [repl.mainCpuMs(), performance.now()];
  const times = [];
  repl.type(key);
  do {
    const frame = repl.shown('\x1b[?2026l').catch(() => undefined);
    const time = await (times.length === 0 ? frame : Promise.race([frame, sleep(KEY_GAP_MS * 2)]));
    if (!time) return { echoMs: times[0], doneMs: times.at(-1), cpuMs: repl.mainCpuMs() - cpuMs };
    times.push(time - typedAt);
  } while (times.length < 100);
  throw new Error('The menu never came to rest');
}

const mentions = (count) =>
  inRepl(['-C', writeTree(count)], 'scripted', async (repl) => {
    const before = repl.rssMb();
    const typedAt = performance.now();
    repl.type('@nummath');
    const firstMs = (await repl.shown('.js')) - typedAt;
    await sleep(count / 50);
    const whileListing = [];
    for (const at of range(20)) {
      repl.type('\x15@');
      await sleep(40 + at * 10);
      const keyAt = performance.now();
      repl.type('ж');
      whileListing.push((await repl.shown('ж')) - keyAt);
      await sleep(count / 100);
    }
    const frames = [];
    for (const query of ['mth', 'src/model/route', 'gatewayhandler', 'e12.ts', 'nummath']) {
      await framesAfter(repl, '\x15@');
      await sleep(count / 50);
      for (const key of query) frames.push(await framesAfter(repl, key));
    }
    repl.type('\t');
    await sleep(KEY_GAP_MS);
    repl.type('\x0c');
    await sleep(KEY_GAP_MS);
    assert(repl.output.slice(-2000).includes(`@${NEEDLE}`), 'the file was not completed');
    const name = `@ on ${count.toLocaleString('en')} files:`;
    return {
      [`${name} first use, until found, ms`]: firstMs,
      [`${name} key echo while listing anew, p95 ms`]: p95(whileListing),
      [`${name} key echo, p95 ms`]: p95(frames.map(({ echoMs }) => echoMs)),
      [`${name} key to matches, p95 ms`]: p95(frames.map(({ doneMs }) => doneMs)),
      [`${name} CPU for a key, p95 ms`]: p95(frames.map(({ cpuMs }) => cpuMs)),
      [`${name} added memory, RSS MB`]: repl.rssMb() - before,
    };
  });

export const composerScenarios = {
  composer: async () => ({
    ...(await longSession()),
    ...(await afterPaste('1 MB paste', 'const line = "of ordinary code"; // here\n'.repeat(25_000))),
    ...(await afterPaste('1 MB line of CJK and emoji', '日本語の文章です👩‍👩‍👧、'.repeat(22_500))),
  }),
  mentions: async () => ({ ...(await mentions(10_000)), ...(await mentions(100_000)) }),
};
