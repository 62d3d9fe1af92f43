import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { setUp } from '../support/cli.ts';

test("the built CLI finds, reads and edits a file by other agents' names, and brings its folder's instructions", async () => {
  const edit = (old_string, new_string) => ['str_replace', { file_path: 'src/a.js', old_string, new_string }];
  const { run, model, cwd } = await setUp({
    files: { 'src/a.js': 'one\r\ntwo\r\n', 'src/AGENTS.md': 'Be brief.' },
    steps: [
      {
        calls: [
          ['Glob', { pattern: '*.js' }],
          ['grep_search', { query: 'two', include: '*.js' }],
          ['read_file', { file_path: 'src/a.js' }],
          edit('one', 'first'),
          edit('first\ntwo', 'first\nsecond'),
        ],
      },
      { text: 'Done.' },
    ],
  });
  expect((await run(['exec', '--permission-mode', 'full', 'go'])).code).toBe(0);
  expect(model.results()).toEqual([
    'src/a.js',
    'src/a.js\n2:two',
    expect.stringMatching(/^one\ntwo\n.*Be brief\./s),
    'Edited src/a.js at line 1.',
    'Edited src/a.js at line 1.',
  ]);
  expect(fs.readFileSync(path.join(cwd, 'src/a.js'), 'utf8')).toBe('first\r\nsecond\r\n');
});

test('unasked, no tool gives the model a line of a secrets file', async () => {
  const calls = [
    ['grep', { pattern: 'TOKEN' }],
    ['grep', { pattern: 'TOKEN', path: '.env' }],
    ['edit', { path: '.env', old_text: 'TOKEN=hunter', new_text: 'x' }],
    ['edit', { path: '.env', old_text: 'TOKEN=other', new_text: 'x' }],
    ['move', { from: '.env', to: 'notes.txt' }],
    ['read', { path: 'notes.txt' }],
  ];
  const { run, model } = await setUp({
    files: { '.env': 'TOKEN=hunter2\n', 'a.js': 'TOKEN\n' },
    steps: [{ calls }, { text: 'Done.' }],
  });
  const { stdout } = await run(['exec', '--json', '--permission-mode', 'auto', 'go']);
  const [found, , hit, miss] = model.results();
  expect(found).toMatch(/^a\.js\n1:TOKEN\n.*left out/);
  expect(hit).toBe(miss);
  expect(stdout + model.requests.at(-1).raw).not.toContain('hunter2');
});
