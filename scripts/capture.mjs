// Writes docs/capture.svg: the built REPL in a pty, on a small bug. Only the model is scripted; the tools really run.
import assert from 'node:assert';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import pty from '@lydell/node-pty';
import xterm from '@xterm/headless';
import { startModel } from '../bench/model.mjs';
import { terminalSvg } from './terminal-svg.mjs';

const SIZE = { cols: 92, rows: 60 };
const GIVE_UP_MS = 60_000;
const { foreground, background, ...palette } = JSON.parse(fs.readFileSync('config/themes/dark.json', 'utf8'));
const OWN_COLOURS = [
  background,
  palette.bad,
  palette.good,
  palette.warning,
  palette.link,
  palette.plan,
  palette.accent,
];

const TASK = 'The last page of results is missing. Fix it.';
const FILES = {
  'package.json': '{ "type": "module" }\n',
  'src/pages.js': `/** Splits items into pages of at most \`size\`. */
export function paginate(items, size = 10) {
  const count = Math.floor(items.length / size);
  const page = (_, at) => items.slice(at * size, (at + 1) * size);
  return Array.from({ length: count }, page);
}
`,
  'test.js': `import { paginate } from './src/pages.js';

const { length } = paginate(Array(25).fill('item'));
console.log(length === 3 ? 'ok: 25 items make 3 pages' : \`FAIL: expected 3 pages of 25 items, got \${length}\`);
process.exitCode = length === 3 ? 0 : 1;
`,
};
const STEPS = [
  { call: ['bash', { command: 'node test.js' }] },
  { call: ['grep', { pattern: 'paginate' }] },
  { call: ['read', { path: 'src/pages.js' }] },
  {
    chunks: ['The page count loses its remainder:\n```js\nMath.floor(25 / 10) // 2, though 5 items are left\n```\n'],
    perSecond: 1,
    // As with a real model, the highlighter has time to start.
    writingMs: 4000,
    call: ['edit', { path: 'src/pages.js', old_text: 'Math.floor', new_text: 'Math.ceil' }],
  },
  { call: ['bash', { command: 'node test.js' }] },
  { text: '`paginate` now rounds **up**, so a last page that is not full is kept. The test passes.' },
];

const home = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'oxbow-capture-')));
process.on('exit', () => fs.rmSync(home, { recursive: true, force: true }));
const cwd = path.join(home, 'shop');
const settings = { '../oxbow/config.toml': 'model_titles = false\n[models.scripted]\ncontext_window = 32768\n' };
for (const [name, text] of Object.entries({ ...FILES, ...settings })) {
  fs.mkdirSync(path.dirname(path.join(cwd, name)), { recursive: true });
  fs.writeFileSync(path.join(cwd, name), text);
}
const model = (await startModel()).play(STEPS);
const env = {
  PATH: process.env.PATH,
  HOME: home,
  TERM: 'xterm-256color',
  COLORTERM: 'truecolor',
  OXBOW_HOME: path.join(home, 'oxbow'),
  API_KEY: 'none',
  BASE_URL: model.url,
  MODEL: 'scripted',
};
execFileSync('git', ['init', '--quiet', '--initial-branch=main'], { cwd, env });

const terminal = new xterm.Terminal({ ...SIZE, allowProposedApi: true });
const child = pty.spawn(process.execPath, [path.resolve('bin/oxbow.js')], { ...SIZE, cwd, env });
const exited = new Promise((resolve) => child.onExit(resolve));
child.onData((data) => terminal.write(data));
terminal.parser.registerOscHandler(11, () => {
  child.write(`\x1b]11;rgb:${background.match(/\w\w/g).join('/')}\x07`);
  return true;
});

const screen = () =>
  Array.from({ length: SIZE.rows }, (_, y) => terminal.buffer.active.getLine(y).translateToString(true)).join('\n');

async function shown(pattern) {
  for (const start = Date.now(); !pattern.test(screen()); await sleep(20)) {
    assert(Date.now() - start < GIVE_UP_MS, `${pattern} never came on this screen:\n${screen()}`);
    // Where there is no sandbox, a command asks first.
    if (screen().includes('enter to choose')) child.write('\r');
  }
}

try {
  await shown(/scripted/);
  child.write(`\x1b[200~${TASK}\x1b[201~\r`);
  await shown(/FAIL.*\+1 −1\n.*Splits.*ok: 25.*\/undo\n\n─+\n❯ Ask for a change.*scripted/s);
  const colours = { foreground, background, indexed: (index) => OWN_COLOURS[index % 8] ?? foreground };
  const title = 'Oxbow runs a failing test, fixes the bug and runs the test again';
  fs.writeFileSync('docs/capture.svg', terminalSvg(terminal, colours, title));
} finally {
  child.kill();
  await exited;
}
