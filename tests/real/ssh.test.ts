// The REPL through a real sshd on loopback, with keys and settings that are made for the test.
import { spawn } from 'node:child_process';
import fs from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { BIN, setUp } from '../support/cli.ts';
import { writeFiles } from '../support/folders.ts';
import { gate } from '../support/model-server.ts';
import { startListening } from '../support/rpc.ts';
import { ctrl, startRepl } from '../support/terminal.ts';
import { until } from '../support/until.ts';
import { startSshd } from './support/ssh.ts';
import { USER } from './support/sshd.mjs';

function start(program, args) {
  const child = spawn(program, args, { env: { PATH: '/usr/bin:/bin' } });
  onTestFinished(() => void child.kill());
  return child;
}

/** Logins find `world`'s host. `env` is that of a client, whose `ssh` reads no file of the user's. */
async function startHostSshd(world) {
  const { at, beside, port, knownLine } = await startSshd();
  writeFiles(at('.'), {
    known: knownLine(),
    config: `IdentityFile ${at('user')}\nIdentityAgent none\nUserKnownHostsFile ${at('known')}\nBatchMode yes\n`,
    'bin/ssh': `#!/bin/sh\necho $$ > ${at('pid')}\nexec ${beside('ssh')} -F ${at('config')} "$@"\n`,
    'bin/oxbow': `#!/bin/sh\nOXBOW_HOME=${world.home} exec ${process.execPath} ${BIN} "$@"\n`,
  });
  for (const name of ['ssh', 'oxbow']) fs.chmodSync(at(`bin/${name}`), 0o755);
  return {
    at,
    address: `ssh://${USER}@127.0.0.1:${port}`,
    env: { PATH: `${at('bin')}:/usr/bin:/bin`, OXBOW_HOME: at('client'), API_KEY: undefined, MODEL: undefined },
  };
}

test('a turn outlives a cut SSH link, and a forwarded socket leads to it too', async () => {
  const rest = gate();
  const steps = [{ text: ['First part.\n\n', rest.closed, 'Second part.'] }, { text: ['Endless.\n\n', gate().closed] }];
  const world = await setUp({ steps });
  const host = await startListening(world);
  const { at, address, env } = await startHostSshd(world);
  const first = startRepl(world, ['Tell me', '--connect', address], { env });
  await first.waitFor('First part.');
  process.kill(Number(fs.readFileSync(at('pid'), 'utf8')), 'SIGKILL');
  await first.waitFor('The link to the host was lost');
  rest.open();

  const plain = startRepl(world, ['--connect', address + host.file], { env: { ...env, TERM: 'dumb' } });
  await plain.waitFor(/Second part\.[\s\S]*You:$/);
  plain.type('More\r');
  await plain.waitFor('Endless.');
  plain.type(ctrl('c'));
  await plain.waitFor(/Interrupted[\s\S]*You:$/);
  plain.type('/quit\r');
  expect((await plain.exited()).exitCode).toBe(0);

  start(at('bin/ssh'), ['-N', '-L', `${at('forwarded')}:${host.file}`, address]);
  await until(() => fs.existsSync(at('forwarded')));
  await startRepl(world, ['--connect', at('forwarded')], { env }).waitFor(/Tell me[\s\S]*Second part\.[\s\S]*More/);
});
