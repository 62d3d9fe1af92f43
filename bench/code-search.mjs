// codebase_search on 30,000 files, which are copies of Oxbow's own, and apply_patch on a large file.
import assert from 'node:assert';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { rgPath } from '@vscode/ripgrep';
import { percentile } from './percentile.mjs';
import { model, project, ROOT, scratch, timeOxbow, withRepl } from './product.mjs';

const FILES = 30_000;
/** Each with a word that its answer must quote. */
const QUESTIONS = [
  ['how is a file saved so that it keeps its mode and hard links', 'link'],
  ['where is estimateTokens defined', 'function estimateTokens'],
  ['which reads of a reply run in parallel, and when does a write start', 'read'],
  ['how are lines indented again in the style of the file', 'indent'],
  ['what is the nearest name of a missing file', 'missing'],
  ['how does ripgrep get its environment and arguments', 'ripgrep'],
];
/** A model takes about as long over its next step. */
const PAUSE_MS = 10_000;

function writeTree(root) {
  if (fs.existsSync(root)) return;
  const names = ['src', 'tests', 'docs']
    .flatMap((top) => fs.readdirSync(path.join(ROOT, top), { recursive: true }).map((name) => path.join(top, name)))
    .filter((name) => fs.statSync(path.join(ROOT, name)).isFile());
  for (let at = 0; at < FILES; at++) {
    const name = names[at % names.length];
    fs.cpSync(path.join(ROOT, name), path.join(root, `copy${Math.floor(at / names.length)}`, name));
  }
}

function ripgrepMs(root, pattern) {
  const passes = [0, 1, 2].map(() => {
    const startedAt = performance.now();
    assert.equal(spawnSync(rgPath, ['--hidden', '-in', pattern, root], { maxBuffer: 1e9 }).status, 0);
    return performance.now() - startedAt;
  });
  return percentile(passes, 0.5);
}

/** From the end of a reply to the next request, whose last result must hold `proof`. */
function stepMs(at, proof) {
  const [request, next] = model.requests.slice(at);
  assert(JSON.parse(next.body).messages.at(-1).content.includes(proof), `step ${at} did not give ${proof}`);
  return next.arrivedAt - request.endedAt;
}

async function patchMs(hunks) {
  fs.writeFileSync(
    path.join(project, 'big.txt'),
    Array.from({ length: hunks * 10 }, (_, at) => `line ${at}\n`).join(''),
  );
  const body = Array.from({ length: hunks }, (_, at) => `@@\n line ${at * 10}\n-line ${at * 10 + 1}\n+new\n`).join('');
  const input = `*** Begin Patch\n*** Update File: big.txt\n${body}*** End Patch`;
  model.play([{ call: ['apply_patch', { input }] }, { text: 'Finished.' }]);
  await timeOxbow('exec', '--permission-mode', 'full', 'task');
  return stepMs(0, 'Updated');
}

export async function codeSearch() {
  const root = path.join(scratch, 'many');
  writeTree(root);
  const ask = (query, writingMs = 200) => ({ call: ['codebase_search', { query }], writingMs });
  model.play([
    ...QUESTIONS.map(([query], at) => ask(query, at === 1 ? PAUSE_MS : undefined)),
    { call: ['write', { path: 'copy3/src/zebra.ts', content: 'function zebraStripes() {}\n' }] },
    ask('where are zebra stripes drawn'),
    { call: ['write', { path: 'copy3/src/okapi/legs.ts', content: 'function okapiLegs() {}\n' }] },
    ask('where are okapi legs drawn'),
    { text: 'Finished.' },
  ]);
  fs.rmSync(path.join(root, 'copy3/src/zebra.ts'), { force: true });
  fs.rmSync(path.join(root, 'copy3/src/okapi'), { force: true, recursive: true });
  const [phrasePass, wordsPass] = ['hard link', 'saved|keep|mode|hard|link'].map((each) => ripgrepMs(root, each));
  const { echoes, addedMb } = await withRepl(['-C', root, '--permission-mode', 'full'], async (repl) => {
    await repl.shown('scripted');
    const before = repl.rssMb();
    const finished = repl.shown('Finished.');
    repl.type('task\r');
    const echoes = [];
    let addedMb;
    for (let at = 0; model.requests.length < 3; at++) {
      await new Promise((resolve) => setTimeout(resolve, 100));
      const key = String.fromCharCode(0x430 + (at % 32));
      const typedAt = performance.now();
      repl.type(`\x15${key}`);
      echoes.push((await repl.shown(key)) - typedAt);
      addedMb = repl.rssMb() - before;
    }
    await finished;
    return { echoes, addedMb };
  });
  const [first, ...later] = QUESTIONS.map(([, word], at) => stepMs(at, word));
  return {
    'ripgrep over 30,000 files, for a rare phrase, ms': phrasePass,
    "ripgrep for the first question's words, ms": wordsPass,
    'First codebase_search, ms': first,
    'First codebase_search, in passes for the phrase': first / phrasePass,
    'First codebase_search, in passes for the words': first / wordsPass,
    'Later codebase_search, median ms': percentile(later, 0.5),
    'Later codebase_search, slowest ms': Math.max(...later),
    'codebase_search after a new file, ms': stepMs(QUESTIONS.length + 1, 'zebra.ts'),
    'codebase_search after a new folder, ms': stepMs(QUESTIONS.length + 3, 'legs.ts'),
    'Key echo while it scans and indexes, p95 ms': percentile(echoes, 0.95),
    'Memory added by the turn and the index, RSS MB': addedMb,
    'apply_patch, 1,000 hunks in 10,000 lines, ms': await patchMs(1000),
    'apply_patch, 10,000 hunks in 100,000 lines, ms': await patchMs(10_000),
  };
}
