import { expect, test } from 'vitest';
import { setUp } from '../support/cli.ts';
import { writeFiles } from '../support/folders.ts';
import { startListening } from '../support/rpc.ts';
import { needBubblewrap } from './support/sandbox.ts';

await needBubblewrap();

test.each([
  ['its usual place', []],
  ['the workspace', ['host.sock']],
])('the model’s command cannot reach a host’s socket in %s', async (_, args) => {
  const world = await setUp();
  const host = await startListening(world, args);
  const script = `require('net').connect(process.argv[1]).on('connect', () => { console.log('is', 'open'); process.exit() }).on('error', () => console.log('is', 'shut'))`;
  const command = `node -e "${script}" ${host.file}`;
  world.model.steps.push({ calls: [['bash', { command: 'sh reach.sh' }]] }, { text: 'Done.' });
  writeFiles(world.cwd, { 'reach.sh': command });
  const client = await host.connect();
  const handle = await client.open();
  await client.call('session/prompt', { handle, text: 'Go' });
  await client.event('turn_end');
  expect(world.model.results()[0]).toContain('is shut');
  await client.call('session/shell', { handle, command });
  expect((await client.event('call_end', 1)).text).toContain('is open');
});
