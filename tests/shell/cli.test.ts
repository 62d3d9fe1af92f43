import fs from 'node:fs';
import { expect, test } from 'vitest';
import { setUp } from '../support/cli.ts';
import { tempFolder } from '../support/folders.ts';

const bash = (command) => ({ calls: [['bash', { command }]] });
const resultsOf = (model) =>
  model.requests
    .at(-1)
    .body.messages.filter(({ role }) => role === 'tool')
    .map(({ content }) => content);

test("a command of the built CLI sees no key, no NODE_ENV and nothing from the project's .env", async () => {
  const { run, model } = await setUp({
    files: { '.env': 'DATABASE_URL=production\n' },
    steps: [bash('echo "[$API_KEY|$NODE_ENV|$DATABASE_URL]"'), { text: 'Done.' }],
  });
  await run(['exec', '--trust', '--permission-mode', 'full', 'go']);
  expect(resultsOf(model)).toEqual(['[||]']);
});

test('in plan mode a search works and a write is refused, even under full', async () => {
  const { run, model, cwd } = await setUp({
    files: { 'a.txt': 'one\n' },
    steps: [bash('rg one | wc -l'), bash('ls && touch x'), { text: 'Done.' }],
  });
  await run(['exec', '--plan', '--permission-mode', 'full', 'go']);
  expect(resultsOf(model)).toEqual([expect.stringMatching(/^\s*1$/), expect.stringContaining('Plan mode is on')]);
  expect(fs.readdirSync(cwd)).toEqual(['a.txt']);
});

test.runIf(process.platform === 'linux')('only a turn with a command looks for a sandbox', async () => {
  const bin = tempFolder({ bwrap: '#!/bin/sh\n: > "$0.ran"; echo Refused >&2; exit 1' });
  fs.chmodSync(`${bin}/bwrap`, 0o755);
  const done = { text: 'Done.' };
  const { run, cwd } = await setUp({
    steps: [{ calls: [['write', { path: 'a', content: '' }]] }, done, bash('touch b'), bash('touch c'), done],
    env: { PATH: `${bin}:${process.env.PATH}` },
  });
  await run(['exec', 'go']);
  expect(fs.readdirSync(bin)).toEqual(['bwrap']);
  const { stderr } = await run(['exec', 'go']);
  expect(stderr.match(/There is no sandbox: bubblewrap is blocked \(Refused\)/g)).toHaveLength(1);
  expect(fs.readdirSync(cwd)).toEqual(['a']);
});
