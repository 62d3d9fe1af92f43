// Each measure takes figures of one agent, and throws when the agent did not really do the work.
import assert from 'node:assert';
import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { percentile } from '../percentile.mjs';
import { ANSWER, countTokens, LAST_WORD, longAnswer, NOTES, noteMark, notePath, TASK } from './inputs.mjs';
import { cpuSeconds, pssMb } from './tree.mjs';

/** No agent's screen shows these two letters together. */
const PROBE = 'zq';
const KEYS = 72;
/** Out of step with every frame rate. */
const KEY_GAP_MS = 247;

const range = (length) => Array.from({ length }, (_, at) => at);

async function firstEchoMs(screen) {
  await screen.shown((text) => text.trim());
  return (await screen.insist(PROBE, 20, PROBE)) - screen.startedAt;
}

/** Leaves the composer empty, `ms` after the first echo. */
async function settle(screen, ms) {
  await firstEchoMs(screen);
  await sleep(1000);
  await screen.insist('\x15', 300, (text) => !text.includes(PROBE));
  await sleep(ms - 1000);
}

/** A composer may echo before the agent behind it works, so what was typed is sent too. */
const start = (agent) =>
  agent.withScreen([{ text: ANSWER }], async (screen, turns) => {
    const echoMs = await firstEchoMs(screen);
    await sleep(200);
    await screen.insist('\r', 200, ANSWER);
    assert(turns[0].body.includes(PROBE), 'what was typed was not sent');
    return { echoMs };
  });

const idle = (agent) =>
  agent.withScreen([], async (screen) => {
    await settle(screen, 10_000);
    const before = await cpuSeconds();
    await sleep(5000);
    const figures = { idleMb: await pssMb(), idlePercent: (((await cpuSeconds()) - before) / 5) * 100 };
    await screen.insist(PROBE, 300, PROBE);
    return figures;
  });

/** The median time from the end of a reply to the next request. The arguments come in pieces, as a model's do. */
async function stepMs(agent, callOf, proofOf) {
  const inPieces = ([name, args, options]) => {
    const pieces = (typeof args === 'string' ? args : JSON.stringify(args)).match(/.{1,4}/g);
    return [name, args, { ...options, pieces }];
  };
  const { turns } = await agent.runTask(range(NOTES).map(callOf).map(inPieces));
  for (const at of range(NOTES)) assert(turns[at + 1].body.includes(proofOf(at)), `step ${at} has no result`);
  const gaps = range(NOTES).map((at) => turns[at + 1].arrivedAt - turns[at].endedAt);
  return percentile(gaps, 0.5);
}

/** Types the task whose answer is the long one, and passes the screen to `use`, which presses Enter. */
const withLongAnswer = (agent, use) =>
  agent.withScreen([{ chunks: longAnswer(20_000), perSecond: 1000 }], async (screen, turns) => {
    await settle(screen, 5000);
    screen.type(TASK);
    await screen.shown(TASK);
    // An Enter right after a burst of keys would count as part of a paste.
    await sleep(500);
    return use(screen, turns);
  });

const stream = (agent) =>
  withLongAnswer(agent, async (screen) => {
    const before = await cpuSeconds();
    screen.type('\r');
    await screen.shown(LAST_WORD);
    await sleep(1000);
    return { streamSeconds: (await cpuSeconds()) - before };
  });

/** A key does not wait for the echo of the one before, so a stall counts for every key that it holds up. */
const keys = (agent) =>
  withLongAnswer(agent, async (screen) => {
    screen.type('\r');
    await screen.shown('of the import');
    await sleep(1000);
    screen.type(PROBE);
    const typed = PROBE.repeat(KEYS);
    const delays = range(KEYS).map(async (at) => {
      await sleep((at + 1) * KEY_GAP_MS);
      const typedAt = performance.now();
      screen.type(typed[at]);
      return (await screen.shown(typed.slice(0, PROBE.length + at + 1))) - typedAt;
    });
    return { keyMs: percentile(await Promise.all(delays), 0.95) };
  });

/** The tool schemas as JSON, and all text. */
async function prompt(agent) {
  const { turns } = await agent.runTask();
  const { tools = [], system, instructions, messages, input } = JSON.parse(turns[0].body);
  const parts = [system ?? instructions ?? [], messages ?? input].flat();
  const textsOf = (part) =>
    typeof part === 'string' ? part : (part.text ?? [part.content ?? []].flat().flatMap(textsOf));
  const schemas = JSON.stringify([...tools, ...parts.flatMap((part) => part.tools ?? [])]);
  return { tokens: countTokens(schemas) + countTokens(parts.flatMap(textsOf).join('\n')) };
}

// Runs of a measure, for a number of rounds. One that watches for many seconds is already an average.
const often = (rounds) => 5 * rounds;
const eachRound = (rounds) => rounds;
const seldom = (rounds) => Math.ceil(rounds / 3);
const once = () => 1;

/** A row's target is half of the best peer's figure, unless it has a `limit`. */
export const measures = {
  start: { take: start, runs: often, warmUp: 'start', rows: { echoMs: { label: 'Start to first echo, ms' } } },
  task: {
    take: async (agent) => ({ taskMs: (await agent.runTask()).ms }),
    runs: often,
    warmUp: 'task',
    rows: { taskMs: { label: 'One task, start to exit, ms' } },
  },
  idle: {
    take: idle,
    runs: once,
    warmUp: 'start',
    rows: { idleMb: { label: 'Idle memory, PSS MB' }, idlePercent: { label: 'Idle CPU, % of a core', decimals: 1 } },
  },
  read: {
    take: async (agent) => ({
      readMs: await stepMs(agent, (at) => agent.read(path.join(agent.project, notePath(at))), noteMark),
    }),
    runs: eachRound,
    warmUp: 'task',
    rows: { readMs: { label: 'Read step, ms', decimals: 1 } },
  },
  shell: {
    take: async (agent) => ({
      shellMs: await stepMs(
        agent,
        (at) => agent.shell(`printf 'ran-%s-ok\\n' ${at}`),
        (at) => `ran-${at}-ok`,
      ),
    }),
    runs: eachRound,
    warmUp: 'task',
    rows: { shellMs: { label: 'Shell step, ms', decimals: 1 } },
  },
  stream: {
    take: stream,
    runs: seldom,
    warmUp: 'start',
    rows: { streamSeconds: { label: 'CPU to stream 20,000 tokens, s', decimals: 1 } },
  },
  keys: {
    take: keys,
    runs: once,
    warmUp: 'start',
    rows: { keyMs: { label: 'Key echo while streaming, p95 ms', limit: 16 } },
  },
  prompt: { take: prompt, runs: once, warmUp: 'task', rows: { tokens: { label: 'First request, tokens' } } },
  size: {
    take: ({ modules }) => ({ sizeMb: Number.parseInt(execFileSync('du', ['-sk', modules]), 10) / 1024 }),
    runs: once,
    rows: { sizeMb: { label: 'Installed size, MB' } },
  },
};
