import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { tempFolder } from '../support/folders.ts';
import { until } from '../support/until.ts';
import { ask, askPort, listenOn, needBubblewrap, serve, setUpSandbox, sleeper } from './support/sandbox.ts';
import { freePort } from './support/servers.ts';

await needBubblewrap();

describe('network', () => {
  test('there is a loopback and no other interface', async () => {
    const { run } = await setUpSandbox();
    expect(await run(`node -p 'Object.keys(os.networkInterfaces()).join()'`)).toBe('lo');
  });

  test('`port` gives that port, while the command runs', async () => {
    const { run } = await setUpSandbox();
    const [given, other] = [await serve(), await serve()];
    const access = { ports: [given] };
    expect(await run(askPort(given), { access })).toBe('outside');
    expect(await run(askPort(other), { access })).toContain('ECONNREFUSED');
    expect(await run(askPort(given))).toContain('ECONNREFUSED');
  });

  test('`network` gives no file and no secret, and ends with the command', async () => {
    const { run, has } = await setUpSandbox({ files: { '.env': 'made-up' }, env: { T_TOKEN: 'made-up' } });
    const port = await serve();
    const command = `${askPort(port)}; { cat .env; echo $T_TOKEN; touch ../a; } 2>/dev/null; true`;
    expect(await run(command, { access: { network: true } })).toBe('outside');
    expect(await run(askPort(port))).toContain('ECONNREFUSED');
    expect(has('../a')).toBe(false);
  });

  test("the machine's Unix sockets are hidden, with the network too, until one is asked for", async () => {
    const { run, home, root } = await setUpSandbox();
    for (const folder of [home, root, tempFolder()]) {
      const socketPath = path.join(folder, 's.sock');
      await serve({ path: socketPath });
      for (const changes of [{}, { isReadOnly: true }, { access: { network: true } }]) {
        expect(await run(ask({ socketPath }), changes)).toMatch(/^connect E/);
      }
      expect(await run(ask({ socketPath }))).toContain('`# needs: read ');
      expect(await run(ask({ socketPath }), { access: { reveal: [socketPath] } })).toBe('outside');
    }
  });

  test('so is an abstract one, and one that was bound by a relative name', async () => {
    const { run, root } = await setUpSandbox();
    const abstract = `\0oxbow-test-${process.pid}`;
    await serve({ path: abstract });
    const here = process.cwd();
    process.chdir(root);
    await serve({ path: 'near.sock' }).finally(() => process.chdir(here));
    for (const socketPath of [abstract, 'near.sock']) {
      for (const access of [{}, { network: true }]) {
        expect(await run(ask({ socketPath }), { access })).toMatch(/^connect E/);
      }
    }
  });

  test('later commands reach a background server, which the machine and read-only commands do not', async () => {
    const { run, bash, root } = await setUpSandbox();
    const port = await freePort();
    expect(await run(listenOn(port), {}, { background: true })).toContain('jobs %1');
    await until(async () => (await run(askPort(port))) === 'inside');
    expect(await run(askPort(port), { access: { write: [path.join(root, '../out')] } })).toBe('inside');
    expect(await run(askPort(port), { isReadOnly: true })).toContain('ECONNREFUSED');
    expect((await bash(askPort(port))).text).toContain('ECONNREFUSED');
    expect(await run('kill %1')).toContain('stopped');
    expect(await run(askPort(port))).toContain('ECONNREFUSED');
  });

  test('and its Unix socket', async () => {
    const { run } = await setUpSandbox();
    await run(`node -e 'http.createServer((_, r) => r.end("inside")).listen("own.sock")' &`);
    await until(async () => (await run(ask({ socketPath: 'own.sock' }))) === 'inside');
  });
});

describe('processes', () => {
  const family = (sleep) => `trap '' TERM; ${sleep} & timeout 900 ${sleep} & (${sleep} &); ${sleep}`;

  test('exit codes, input and the order of output are as outside', async () => {
    const { run } = await setUpSandbox();
    expect(await run("cat; echo é; echo 'two' > /dev/stderr; echo three; exit 7")).toBe('é\ntwo\nthree\n[exit 7]');
    expect(await run('cat <(echo one); yes | head -1')).toBe('one\ny');
    const answers = await Promise.all([1, 2, 3, 4, 5].map((number) => run(`echo ${number}`)));
    expect(answers).toEqual(['1', '2', '3', '4', '5']);
  });

  test('a time-out ends all that the command started, and no other job', async () => {
    const { run } = await setUpSandbox();
    const [job, slow] = [sleeper(), sleeper()];
    await run(job.sleep, {}, { background: true });
    expect(await run(family(slow.sleep), {}, { timeout_s: 1 })).toContain('Timed out');
    await until(() => slow.count() === 0);
    expect([job.count(), await run('echo next')]).toEqual([1, 'next']);
  });

  test('so does an interrupt', async () => {
    const { bash, usual } = await setUpSandbox();
    const { sleep, count } = sleeper();
    const controller = new AbortController();
    const result = bash(family(sleep), {}, { confinement: usual, signal: controller.signal });
    await until(() => count() === 4);
    controller.abort();
    expect((await result).text).toContain('Interrupted');
    await until(() => count() === 0);
  });

  test('the end of the session ends daemons too', async () => {
    const { run, feature } = await setUpSandbox();
    const { sleep, count } = sleeper();
    await run(`setsid -f ${sleep} >/dev/null 2>&1; ${sleep} &`);
    await until(() => count() === 2);
    feature.dispose();
    await until(() => count() === 0);
  });

  test("the machine's processes are out of sight, and a command that ends its own group harms no later one", async () => {
    const { run, bash } = await setUpSandbox();
    const { sleep, count } = sleeper();
    await bash(sleep, { background: true });
    await until(() => count() === 1);
    expect(await run('cat /proc/[0-9]*/comm')).not.toContain('sleep');
    expect(await run('kill 0')).toMatch(/exit 143|SIGTERM/);
    expect(await run('echo next')).toBe('next');
  });
});
