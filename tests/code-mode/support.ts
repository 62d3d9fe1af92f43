import fs from 'node:fs';
import path from 'node:path';
import { jsonLines, setUp } from '../support/cli.ts';

export const script = (code) => ({ calls: [['run_code', { code }]] });

/** Runs each script, or other step, in one turn. `results` are as the model got them. */
export async function runSteps(steps, { args = [], prepare = (_world) => {}, ...options } = {}) {
  const all = [...steps.map((step) => (typeof step === 'string' ? script(step) : step)), { text: 'Done.' }];
  const world = await setUp({ ...options, steps: all });
  await prepare(world);
  const { code, stdout, stderr } = await world.run(['exec', '--json', ...args, 'task']);
  const events = jsonLines(stdout);
  const ends = events.filter(({ type }) => type === 'call_end');
  const read = (name) => fs.readFileSync(path.join(world.cwd, name), 'utf8');
  const has = (name) => fs.existsSync(path.join(world.cwd, name));
  return { ...world, code, stderr, events, ends, results: ends.map(({ text }) => text), read, has };
}

export const AUTO = ['--permission-mode', 'auto'];
export const FULL = ['--permission-mode', 'full'];
