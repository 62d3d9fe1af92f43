// What skills and commands cost: at the REPL's start, before the first request, and in the prompt.
import assert from 'node:assert';
import fs from 'node:fs';
import path from 'node:path';
import { getEncoding } from 'js-tiktoken';
import { percentile } from './percentile.mjs';
import { model, project, timeOxbow, withRepl } from './product.mjs';

const ROUNDS = 9;
const COUNTS = [0, 20, 200, 2000];
const folder = path.join(project, '.claude');
const shelfOf = (count) => path.join(project, `shelf-${count}`);

function writeShelf(count) {
  fs.mkdirSync(shelfOf(count));
  for (let at = 0; at < count; at++) {
    const name = at % 10 ? `skills/report-${at}/SKILL.md` : `commands/chore-${at}.md`;
    const description = `Turns report ${at} into another format, and checks its totals. Use when: a report is named. `;
    const file = path.join(shelfOf(count), name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(
      file,
      `---\ndescription: ${description.repeat(3)}\n---\n${'Take the next step with care.\n'.repeat(300)}`,
    );
  }
}

async function measure(count) {
  fs.renameSync(shelfOf(count), folder);
  model.play([{ text: 'Finished.' }]);
  const startedAt = performance.now();
  await timeOxbow('exec', 'task');
  const { arrivedAt, body } = model.requests[0];
  assert.equal(String(body).includes('report-1'), count > 0);
  const screenMs = await withRepl([], async (repl) => (await repl.shown('Ask for a change')) - repl.startedAt);
  fs.renameSync(folder, shelfOf(count));
  return { requestMs: arrivedAt - startedAt, screenMs, body: String(body) };
}

export async function skills() {
  for (const count of COUNTS) writeShelf(count);
  const runs = COUNTS.map(() => []);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [at, count] of COUNTS.entries()) runs[at].push(await measure(count));
  }
  const encoding = getEncoding('o200k_base');
  const tokensOf = ([{ body }]) => encoding.encode(body).length;
  const figures = {};
  for (const [at, count] of COUNTS.entries()) {
    const median = (key) =>
      percentile(
        runs[at].map((run) => run[key]),
        0.5,
      );
    figures[`${count} skills and commands: first screen, ms`] = median('screenMs');
    figures[`${count} skills and commands: exec to its request, ms`] = median('requestMs');
    figures[`${count} skills and commands: tokens added`] = tokensOf(runs[at]) - tokensOf(runs[0]);
    fs.rmSync(shelfOf(count), { recursive: true });
  }
  return figures;
}
