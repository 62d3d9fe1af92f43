import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { askPort, commitAll, git, needBubblewrap, serve, setUpSandbox } from './support/sandbox.ts';

await needBubblewrap();

describe('in bubblewrap', () => {
  test('only the workspace and a private /tmp can be written', async () => {
    const { run, has, home } = await setUpSandbox();
    const note = `/tmp/${path.basename(home)}`;
    expect(await run(`echo one > inside; echo two > ${note}`)).toBe('(no output)');
    expect(await run(`cat inside ${note}`)).toBe('one\ntwo');
    expect(await run('touch ../outside')).toMatch(/Read-only file system.*`# needs: write ~\/outside`/s);
    expect(['inside', '../outside', note].map(has)).toEqual([true, false, false]);
  });

  test('credentials and secrets files are hidden', async () => {
    const homeFiles = { '.ssh/config': 'made-up', 'oxbow/.env': 'made-up', 'notes.txt': 'plain' };
    const { run } = await setUpSandbox({ files: { '.env': 'made-up' }, homeFiles, env: { T_TOKEN: 'made-up' } });
    const text = await run('cat ~/notes.txt .env ~/.ssh/config ~/oxbow/.env; echo $T_TOKEN');
    expect(text).toContain('plain');
    expect(text).not.toContain('made-up');
  });

  test('git can read, and commits once it is allowed to', async () => {
    const { run, root } = await setUpSandbox({ files: { 'a.txt': 'one' } });
    commitAll(root);
    expect(await run('echo two > a.txt; git status --short')).toBe(' M a.txt');
    expect(await run('git commit -qam Two')).toContain('`# needs: git`');
    expect(await run('git commit -qam Two', { access: { git: true } })).toBe('(no output)');
    expect(git(root, 'log', '--format=%s')).toBe('Two\nStart\n');
  });

  test("the machine's servers are out of reach until they are allowed", async () => {
    const { run } = await setUpSandbox();
    const port = await serve();
    expect(await run(askPort(port))).toContain(`\`# needs: port ${port}\``);
    expect(await run(askPort(port), { access: { ports: [port] } })).toBe('outside');
    expect(await run(askPort(port), { access: { network: true } })).toBe('outside');
  });
});
