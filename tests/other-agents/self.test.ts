// Oxbow drives `oxbow acp`.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { BIN, jsonLines, setUp } from '../support/cli.ts';
import { writeFiles } from '../support/folders.ts';
import { agentTable, callsIn } from './support.ts';

test('it asks, edits, resumes and is undone', async () => {
  const calls = [
    ['read', { path: 'a.txt' }],
    ['edit', { path: 'a.txt', old_text: 'old', new_text: 'new' }],
    ['bash', { command: 'touch b.txt' }],
  ];
  const world = await setUp({
    files: { 'a.txt': 'one\nold\n' },
    steps: [{ calls }, { text: 'Done.' }, { text: 'Again.' }],
  });
  const more = `mode = "ask"\npass_env = ["API_KEY"]\nenv = { OXBOW_HOME = ${JSON.stringify(path.join(world.base, 'inner'))} }`;
  writeFiles(world.home, { 'config.toml': agentTable('inner', [BIN, 'acp'], more) });
  const content = () => fs.readFileSync(path.join(world.cwd, 'a.txt'), 'utf8');
  const result = await world.run(['exec', '--json', '-m', 'inner', 'Change it']);
  expect(callsIn(result), result.stderr).toMatchObject([
    { name: 'read', subject: 'a.txt', outcome: 'ok' },
    { name: 'edit', subject: 'a.txt', outcome: 'ok', summary: '+1 -1' },
    { name: 'bash', subject: 'touch b.txt', outcome: 'denied' },
  ]);
  expect(jsonLines(result.stdout).at(-1)).toMatchObject({ outcome: 'completed', answer: 'Done.' });
  expect(content()).toBe('one\nnew\n');
  expect(await world.run(['exec', '-c', 'More'])).toMatchObject({ stdout: 'Again.\n', stderr: '' });
  expect(world.model.results()).toHaveLength(3);
  await world.run(['undo', '--yes']);
  expect(content()).toBe('one\nold\n');
});
