import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { gate } from '../support/model-server.ts';
import { until } from '../support/until.ts';
import { bash, workspace, write } from './support.ts';

const FILES = { 'a.txt': 'a\n', 'b.txt': 'b\n' };
const EXEC = ['exec', '--permission-mode', 'full'];

test('a turn that is killed in the middle of a command can be undone', async () => {
  const { start, run, model, cwd, tree } = await workspace(FILES);
  model.steps.push({ calls: [write('new.txt', 'new\n'), bash('echo more >> a.txt; rm b.txt; sleep 20')] });
  const { child, done } = start([...EXEC, 'crash']);
  await until(() => !fs.existsSync(path.join(cwd, 'b.txt')));
  child.kill('SIGKILL');
  await done;
  expect((await run(['undo', '--yes'])).stdout).toContain('Undid “crash”');
  expect(tree()).toEqual(FILES);
});

test('two processes in one workspace each record their own changes', async () => {
  const { start, run, exec, model, tree } = await workspace(FILES);
  const { closed, open } = gate();
  model.steps.push({ calls: [bash('rm a.txt')] }, { text: [closed, 'Now the rest.'], calls: [bash('touch c.txt')] });
  const first = start([...EXEC, 'first']);
  await until(() => model.requests.length === 2);
  await exec('second', bash('rm b.txt'));
  model.steps.push({ text: 'Done.' });
  open();
  expect((await first.done).code).toBe(0);

  await run(['undo', '--yes']);
  expect(tree()).toEqual({ 'b.txt': 'b\n', 'c.txt': '' });
  await run(['undo', '--yes']);
  expect(tree()).toEqual(FILES);
});
