// Opening and switching sessions, a side question, and a goal's check.
import assert from 'node:assert';
import fs from 'node:fs';
import path from 'node:path';
import { percentile } from './percentile.mjs';
import { model, project, withRepl } from './product.mjs';

const SESSIONS = 30;
const TURNS = 30;
const line = (text) => `\x1b[200~${text}\x1b[201~\r`;

async function inRepl(repl) {
  const [opens, switches, sides] = [[], [], []];
  await repl.shown('Ask for a change');
  for (let at = 1; at <= SESSIONS; at++) {
    await repl.timed(line(`task ${at}`), `Answer${at}.`);
    sides.push(await repl.timed(line('/side why?'), `Aside${at}.`));
    opens.push(await repl.timed(line('/open'), '━━'));
  }
  for (let at = 1; at <= SESSIONS; at++) switches.push(await repl.timed(line(`/switch ${at}`), `Answer${at}.`));
  return {
    '/open, ms': percentile(opens, 0.5),
    [`/switch among ${SESSIONS} sessions, ms`]: percentile(switches, 0.5),
    '/side until its answer shows, ms': percentile(sides, 0.5),
  };
}

async function checkMs() {
  const runs = path.join(project, 'runs');
  model.play(Array.from({ length: TURNS }, () => ({ text: 'Done.' })));
  await withRepl([], async (repl) => {
    await repl.shown('Ask for a change');
    await repl.timed(line(`/goal !echo >> runs && test $(wc -l < runs) -eq ${TURNS} --turns ${TURNS}`), 'Goal met');
  });
  assert.equal(fs.statSync(runs).size, TURNS);
  fs.rmSync(runs);
  const { requests } = model;
  return percentile(
    requests.slice(1).map(({ arrivedAt }, at) => arrivedAt - requests[at].endedAt),
    0.5,
  );
}

export async function sides() {
  const replies = Array.from({ length: SESSIONS }, (_, at) => [`Answer${at + 1}.`, `Aside${at + 1}.`]);
  model.play(replies.flat().map((text) => ({ text })));
  return { ...(await withRepl([], inRepl)), 'A goal’s check, from answer to next request, ms': await checkMs() };
}
