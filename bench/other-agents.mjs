// What Oxbow adds to another agent's turn. The agent is a script that answers at once.
import assert from 'node:assert';
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { percentile } from './percentile.mjs';
import { project, timeOxbow } from './product.mjs';

const AGENT = fileURLToPath(new URL('../tests/other-agents/scripted-agent.mjs', import.meta.url));
const ROUNDS = 3;

const chunks = (count) => Array.from({ length: count }, (_, at) => ({ say: `word ${at} ` }));
const edits = (count) =>
  Array.from({ length: count }, (_, at) => ({
    call: {
      toolCallId: `${at}`,
      kind: 'edit',
      content: [{ type: 'diff', path: 'edited.txt', oldText: `${at}`, newText: `${at + 1}` }],
    },
    ask: true,
    change: { 'edited.txt': `${at + 1}` },
    end: {},
  }));

export async function otherAgents() {
  const scratch = path.dirname(project);
  const config = path.join(project, '.oxbow', 'config.toml');
  fs.mkdirSync(path.dirname(config), { recursive: true });
  fs.writeFileSync(
    config,
    `[agents.other]\ncommand = ${JSON.stringify(process.execPath)}\nargs = ${JSON.stringify([AGENT, scratch])}`,
  );
  async function turnMs(steps) {
    const times = [];
    for (let round = 0; round < ROUNDS; round++) {
      fs.writeFileSync(
        path.join(scratch, 'script.json'),
        JSON.stringify({ prompts: [[...steps, { say: 'Finished.' }]] }),
      );
      const { ms, stdout } = await timeOxbow('exec', '--trust', '-m', 'other', 'work');
      assert.match(stdout, /Finished/);
      times.push(ms);
    }
    return percentile(times, 0.5);
  }
  const bare = await turnMs([]);
  const figures = { 'exec of one answer by another agent, ms': bare };
  for (const count of [2000, 20_000])
    figures[`each 1000 of ${count} chunks, ms`] = ((await turnMs(chunks(count))) - bare) / (count / 1000);
  for (const count of [50, 500])
    figures[`each of ${count} permitted edits, ms`] = ((await turnMs(edits(count))) - bare) / count;
  fs.rmSync(config);
  return figures;
}
