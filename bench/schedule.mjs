// The minute's check for due automations, a run, and the inbox, at the usual size and at the limits.
import assert from 'node:assert';
import fs from 'node:fs';
import path from 'node:path';
import { model, scratch, timeOxbow, withRepl } from './product.mjs';

const [automations, inbox] = ['automations', 'inbox'].map((name) => path.join(scratch, 'home', name));

function multiply(folder, count, nameOf) {
  const first = path.join(folder, fs.readdirSync(folder)[0]);
  for (let at = 1; at < count; at++) fs.copyFileSync(first, path.join(folder, `${nameOf(at)}.json`));
}

async function openInbox(repl) {
  await repl.shown('in /inbox');
  await repl.timed('/inbox', '/inbox');
  const ms = await repl.timed('\r', 'Inbox: ');
  await repl.timed('\x1b', 'Ask for a change');
  return ms;
}

export async function schedule() {
  await timeOxbow('schedule', 'add', 'job', '@yearly', 'Go');
  model.play([{ text: 'Finished.' }, { text: 'Finished.' }]);
  await timeOxbow('schedule', 'run', 'job');
  const run = await timeOxbow('schedule', 'run', 'job');
  assert.match(run.stdout, /job: completed/);
  const few = { idle: (await timeOxbow('schedule', 'run')).ms, inbox: await withRepl([], openInbox) };
  multiply(automations, 200, (at) => `job${at}`);
  multiply(inbox, 2000, (at) => `${1.7e12 + at}-job${at % 200}`);
  const figures = {
    'schedule run NAME, one request, ms': run.ms,
    'schedule run, nothing due of 1, ms': few.idle,
    'schedule run, nothing due of 200, ms': (await timeOxbow('schedule', 'run')).ms,
    'schedule list of 200, ms': (await timeOxbow('schedule', 'list')).ms,
    '/inbox with 2 results, ms': few.inbox,
    '/inbox with 2,000 results, ms': await withRepl([], openInbox),
  };
  for (const folder of [automations, inbox]) fs.rmSync(folder, { recursive: true });
  return figures;
}
