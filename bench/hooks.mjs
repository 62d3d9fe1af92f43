// From the end of a reply to the next request, for a step with and without hooks.
import assert from 'node:assert';
import fs from 'node:fs';
import path from 'node:path';
import { percentile } from './percentile.mjs';
import { model, project, timeOxbow } from './product.mjs';

const STEPS = 30;
const on = (matcher, command) => ({ matcher, hooks: [{ type: 'command', command }] });

async function measure(hooks, tool, runsPerStep) {
  const folder = path.join(project, 'hooked');
  const runs = path.join(project, 'runs');
  fs.mkdirSync(path.join(folder, '.oxbow'), { recursive: true });
  fs.writeFileSync(runs, '');
  if (hooks) fs.writeFileSync(path.join(folder, '.oxbow', 'hooks.json'), JSON.stringify(hooks));
  for (let at = 0; at < 1000; at++) fs.writeFileSync(path.join(folder, `${at}.txt`), 'text\n');
  const argsOf = (at) => (tool === 'read' ? { path: `${at}.txt` } : { path: `new${at}.txt`, content: 'text\n' });
  model.play([...Array.from({ length: STEPS }, (_, at) => ({ call: [tool, argsOf(at)] })), { text: 'Finished.' }]);
  await timeOxbow('exec', '-C', folder, '--trust', 'Go');
  assert.equal(fs.statSync(runs).size, STEPS * runsPerStep);
  for (const made of [folder, runs]) fs.rmSync(made, { recursive: true });
  const { requests } = model;
  return percentile(
    requests.slice(1).map(({ arrivedAt }, at) => arrivedAt - requests[at].endedAt),
    0.5,
  );
}

export async function hooks() {
  const count = 'echo >> ../runs';
  const others = Array.from({ length: 200 }, (_, at) => on(`mcp__server${at}__.*`, count));
  return {
    'Read step, no hooks, ms': await measure(undefined, 'read', 0),
    'Read step, 200 hooks that do not match, ms': await measure({ PreToolUse: others }, 'read', 0),
    'Read step, one PreToolUse hook, ms': await measure({ PreToolUse: [on('Read', count)] }, 'read', 1),
    'Write step, no hooks, ms': await measure(undefined, 'write', 0),
    'Write step, one PostToolUse hook, ms': await measure({ PostToolUse: [on('Write', count)] }, 'write', 1),
  };
}
