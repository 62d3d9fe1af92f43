import { expect, test } from 'vitest';
import { setUp } from '../support/cli.ts';
import { KEYS, startRepl } from '../support/terminal.ts';
import { until } from '../support/until.ts';
import { DONE, isAlive, program, recording, serversFile } from './support.ts';

test('one trust question, an exact "always", a form, an interrupt, /mcp, and no server after a kill', async () => {
  const record = recording();
  const kit = program({ RECORD: record.file, MY_TOKEN: 'a-written-secret' });
  const files = {
    '.mcp.json': serversFile({ kit, slow: program({ MUTE: '1' }), gone: { command: 'no-such-program' } }),
  };
  const call = (name, args = {}) => ({ calls: [[`mcp_kit_${name}`, args]] });
  const steps = [call('echo', { text: 'one' }), call('echo', { text: 'two' }), call('form'), call('hang')];
  const world = await setUp({ files, steps });
  const tty = startRepl(world, [], { cols: 120, rows: 40 });
  await tty.asked("Use this folder's settings?");
  expect(tty.screen()).toMatch(/The MCP server kit runs .*MY_TOKEN = "\(hidden\)"/s);
  tty.type('y');
  await tty.waitFor('MCP server gone: there is no program');

  tty.send('Look at @kit:note://one');
  await tty.asked('Allow mcp_kit_echo one?');
  expect(world.model.requests[0].raw).toContain('Buy milk.');
  expect(tty.screen()).toContain('mcp: kit/echo');
  tty.type('a');
  await tty.asked('Allow mcp_kit_form');
  tty.type('y');
  await tty.asked('The MCP server kit asks');
  tty.type(KEYS.enter);
  tty.send('Oslo');
  await tty.asked('Send these');
  tty.type(KEYS.enter);
  await tty.asked('Allow mcp_kit_hang');
  expect(world.model.results().slice(1)).toEqual([
    'echo {"text":"two"}',
    expect.stringContaining('"city":"Oslo","days":3'),
  ]);
  tty.type('y');
  await until(() => record.read().at(-1).params?.name === 'hang');
  tty.type(KEYS.esc);
  await until(() => record.read().at(-1).method === 'notifications/cancelled');
  await tty.idle();

  world.model.steps.push(DONE);
  tty.send('/mcp_kit_greet Ada');
  await tty.waitFor('Done.');
  await tty.idle();
  tty.send('/new');
  tty.send('/mcp');
  await tty.asked('MCP servers');
  expect(tty.screen()).toMatch(/✓ kit +10 tools \(\d+ tokens, on demand\), 1 prompt.*slow +starting.*✗ gone/s);
  expect(record.read().filter(({ pid }) => pid)).toHaveLength(1);
  process.kill(tty.pid, 'SIGKILL');
  await until(() => !isAlive(record.read()[0].pid));
});
