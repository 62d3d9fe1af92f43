import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder } from '../support/folders.ts';
import { examine, startVllm, statusesOf, worldWith } from './servers.ts';

/** A folder for the PATH with these shell scripts alone. */
function programs(scripts) {
  const folder = tempFolder();
  for (const [name, body] of Object.entries(scripts)) {
    fs.writeFileSync(path.join(folder, name), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  }
  return folder;
}

const checked = async (settings = {}) => examine(await worldWith(await startVllm(), settings), ['--quick']);
const onLinux = test.runIf(process.platform === 'linux');

test('a sound install passes', async () => {
  const { code, sections, checks } = await checked();
  expect(statusesOf(sections[0])).toEqual({
    node: 'pass',
    ripgrep: 'pass',
    git: 'pass',
    shell: 'pass',
    folders: 'pass',
    settings: 'pass',
    sandbox: expect.stringMatching(/^(pass|note)$/),
  });
  expect(checks.ripgrep.detail).toMatch(/^\d+\.\d+\.\d+, native binary$/);
  expect(code).toBe(0);
});

onLinux('without git and bubblewrap Oxbow still works', async () => {
  const { code, checks } = await checked({ env: { PATH: programs({}) } });
  expect(checks.git).toMatchObject({ status: 'warn', fix: { text: expect.stringContaining('Install git') } });
  expect(checks.sandbox.detail).toContain('bubblewrap is not installed');
  expect(code).toBe(0);
});

onLinux('a sandbox that the system blocks, and a shell that does not run, are found by running them', async () => {
  const PATH = programs({ bwrap: 'echo "No permissions to create a namespace" >&2; exit 1', bash: 'exit 3' });
  const { code, checks } = await checked({ env: { PATH } });
  expect(checks.sandbox.detail).toContain('is blocked (No permissions to create a namespace)');
  expect({ code, shell: checks.shell.status }).toEqual({ code: 1, shell: 'fail' });
});

test('a broken config is a finding with its line, and the install is still checked', async () => {
  const { code, stderr, checks } = await checked({ config: 'max_steps = "many"' });
  expect(checks.settings).toMatchObject({ status: 'fail', detail: expect.stringMatching(/config\.toml:2: max_steps/) });
  expect(checks).toMatchObject({ ripgrep: { status: 'pass' }, model: { status: 'skipped' } });
  expect({ code, stderr }).toEqual({ code: 1, stderr: '' });
});

test('a folder for sessions that cannot be made fails', async () => {
  const file = path.join(tempFolder({ taken: '' }), 'taken');
  const { code, checks } = await checked({ config: `sessions_dir = ${JSON.stringify(path.join(file, 'sessions'))}` });
  expect(checks.folders).toMatchObject({
    status: 'fail',
    fix: { text: expect.stringContaining(`Move the file ${file}`) },
  });
  expect(code).toBe(1);
});

test('the servers of a workspace that is not trusted are left alone', async () => {
  const other = await startVllm();
  const files = { '.oxbow/config.toml': `[models.theirs]\nmodel = "x@${other.url}/v1"` };
  const { checks } = await checked({ files });
  expect(checks.settings).toMatchObject({ status: 'note', fix: { command: 'oxbow config trust' } });
  expect(other.requests).toEqual([]);
});
