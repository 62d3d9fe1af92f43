import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { office, STORED, signedIn } from '../keys/support.ts';
import { BIN } from '../support/cli.ts';
import { readTree } from '../support/folders.ts';
import { KEYS, openTerminal, startRepl } from '../support/terminal.ts';
import { until } from '../support/until.ts';
import { startSecretService } from './support/secret-service.ts';

async function loggedIn(options = {}) {
  const service = await startSecretService();
  const world = await office({ ...options, env: service.env });
  expect(await world.logIn()).toMatchObject({ code: 0, stdout: expect.stringContaining('in the system keyring') });
  return { service, world };
}

const childrenOf = (pid) => fs.readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').trim();

describe.runIf(process.platform === 'linux')('GNOME Keyring', () => {
  test('holds the key, which is in no file; it is replaced and removed there', async () => {
    const { service, world } = await loggedIn({ files: { 'notes.txt': STORED } });
    world.model.steps.push({ calls: [['read', { path: 'notes.txt' }]] });
    expect(await world.keySent()).toBe(STORED);
    expect(JSON.stringify([readTree(world.home), readTree(service.home)])).not.toContain(STORED);
    expect((await world.run(['doctor', '--quick'])).stdout).toContain('from the system keyring');
    await world.logIn('made-up-second-key');
    expect([await world.keySent(), service.count()]).toEqual(['made-up-second-key', 1]);
    expect((await world.run(['login', '--remove', 'office'])).code).toBe(0);
    expect(service.count()).toBe(0);
  });

  test('holds a sign-in, which two processes renew once', async () => {
    const service = await startSecretService();
    const world = await signedIn({ env: service.env, lives: [60], steps: [{ text: 'Hello.' }, { text: 'Hello.' }] });
    expect(world.login.stdout).toContain('in the system keyring');
    await Promise.all([world.run(['exec', 'hi']), world.run(['exec', 'hi'])]);
    expect([world.issuer.refreshes, world.tokensSent(), service.count()]).toEqual([1, [1, 1], 1]);
    expect(JSON.stringify(readTree(world.home))).not.toContain(world.issuer.issued[1].refresh_token);
  });

  test('two homes keep their own keys', async () => {
    const { service, world } = await loggedIn();
    const other = await office({ env: service.env });
    await other.logIn('made-up-second-key');
    expect([await world.keySent(), await other.keySent()]).toEqual([STORED, 'made-up-second-key']);
  });

  test('when it is locked, Oxbow says so, and uses a file only if the user agrees', async () => {
    const { service, world } = await loggedIn();
    service.lock();
    await expect(world.keySent()).rejects.toThrow(/Cannot get the key of office.*is locked/);
    expect(await world.logIn()).toMatchObject({ code: 1, stderr: expect.stringContaining('OXBOW_KEY_STORE=file') });
    expect((await world.run(['login', '--remove', 'office'])).stderr).toContain('Unlock it');
    expect(JSON.stringify(readTree(world.home))).not.toContain(STORED);

    const tty = openTerminal(process.execPath, [BIN, 'login', 'office'], { cwd: world.cwd, env: world.environment() });
    await tty.waitFor('API key for');
    tty.type(`${STORED}${KEYS.enter}`);
    await tty.waitFor('Keep the key in a file');
    tty.type('y');
    expect((await tty.exited()).exitCode).toBe(0);
    expect(await world.keySent()).toBe(STORED);
  });

  test('when it hangs, the REPL starts, Esc ends the wait, and the next prompt works', async () => {
    const { service, world } = await loggedIn({ steps: [{ text: 'At last.' }] });
    service.daemon.kill('SIGSTOP');
    const tty = startRepl(world);
    await tty.idle();
    expect(childrenOf(tty.pid)).toBe('');
    tty.send('hi');
    await until(() => childrenOf(tty.pid));
    tty.type(KEYS.esc);
    await until(() => !childrenOf(tty.pid));
    await tty.waitFor('Interrupted');
    service.daemon.kill('SIGCONT');
    tty.send('again');
    await tty.waitFor('At last.');
  });

  test('when it hangs, a task gives up, and nothing else waits for it', async () => {
    const { service, world } = await loggedIn();
    service.daemon.kill('SIGSTOP');
    expect((await world.run(['login', '--list'])).stdout).toMatch(/office +the system keyring/);
    expect(await world.keySent({ OFFICE_KEY: 'from-env' })).toBe('from-env');
    const [login] = await Promise.all([
      world.logIn(),
      expect(world.keySent()).rejects.toThrow(/Cannot get the key of office.*does not respond/),
    ]);
    expect(login).toMatchObject({ code: 1, stderr: expect.stringContaining('does not respond') });
  });

  test('one without a keyring counts as no store', async () => {
    const world = await office({ env: (await startSecretService({ hasKeyring: false })).env });
    expect((await world.logIn()).stdout).toContain('There is no system credential store here.');
    expect(await world.keySent()).toBe(STORED);
  });
});
