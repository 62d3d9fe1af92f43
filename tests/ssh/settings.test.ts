import { expect, test } from 'vitest';
import { loadSettings } from '../../src/config/load.ts';
import { resolveModel } from '../../src/config/models.ts';
import { userPaths } from '../../src/system/paths.ts';
import { KEY, setUp } from '../support/cli.ts';

const URL = 'http://127.0.0.1:8000/v1';
const withProvider = (ssh) =>
  setUp({ homeFiles: { 'config.toml': `[providers.gpu]\nbase_url = "${URL}"\nssh = "${ssh}"` } });

test('a stored key is for that address on that machine alone', async () => {
  const { run, home, cwd } = await withProvider('box');
  const resolve = async (name) =>
    resolveModel(await loadSettings({ paths: userPaths(home), root: cwd, env: {}, flags: {} }), name);
  expect((await run(['login', 'gpu'], { stdin: KEY })).stdout).toContain('127.0.0.1:8000 on box');
  expect(await resolve('gpu:m')).toMatchObject({ apiKey: KEY, ssh: { target: 'box' } });
  const here = await resolve(`m@${URL}`);
  expect([here.apiKey, here.ssh]).toEqual([undefined, undefined]);
  await run(['config', 'set', 'providers.gpu.ssh', 'other']);
  expect(await resolve('gpu:m')).toMatchObject({ apiKey: undefined, ssh: { target: 'other' } });
});

test('a target that is no host is refused', async () => {
  const { run } = await withProvider('ssh -p 22 box');
  const message = expect.stringContaining('must be a name from ~/.ssh/config, or [USER@]HOST[:PORT]');
  expect(await run(['exec', 'Hi'])).toMatchObject({ code: 2, stderr: message });
});
