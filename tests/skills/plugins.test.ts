import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { SCRIPT } from '../mcp/support.ts';
import { setUp } from '../support/cli.ts';
import { writeFiles } from '../support/folders.ts';
import { startRepl } from '../support/terminal.ts';

const ROOT = ['$', '{CLAUDE_PLUGIN_ROOT}'].join('');
const PARTS = {
  '.claude-plugin/plugin.json': JSON.stringify({
    name: 'Kit',
    version: '1.2',
    hooks: './hooks/hooks.json',
    mcpServers: { box: { command: process.execPath, args: [`${ROOT}/server.mjs`] } },
  }),
  'skills/lint/SKILL.md': '---\ndescription: Lints\n---\nLint.',
  'commands/ship.md': `Ship by @${ROOT}/notes.txt`,
  'notes.txt': 'NOTES',
  'hooks/hooks.json': JSON.stringify({
    description: 'Greets',
    hooks: { UserPromptSubmit: [{ hooks: [{ type: 'command', command: `sh "${ROOT}/greet.sh"` }] }] },
  }),
  'greet.sh': 'echo HOOKED',
  'server.mjs': `process.argv[1] = ${JSON.stringify(SCRIPT)};\nawait import(${JSON.stringify(SCRIPT)});`,
};
const under = (folder) => Object.fromEntries(Object.entries(PARTS).map(([name, text]) => [`${folder}/${name}`, text]));
const DONE = { text: 'Done.' };

test('a plugin that the settings name brings all four parts, and broken ones are named', async () => {
  const world = await setUp({
    homeFiles: {
      'config.toml': 'plugins = ["../kit", "absent"]',
      'plugins/torn/.claude-plugin/plugin.json': '{"name": ',
      'plugins/wide/.claude-plugin/plugin.json': '{"skills": "../.."}',
    },
    steps: [{ calls: [['mcp_plugin_kit_box_echo', { text: 'ECHOED' }]] }, DONE],
  });
  writeFiles(path.dirname(world.home), under('kit'));
  const { stderr } = await world.run(['exec', '--permission-mode', 'full', '/kit:ship']);
  const [first, second] = world.model.requests;
  for (const part of ['- kit:lint: Lints', 'NOTES', 'HOOKED']) expect(first.raw).toContain(part);
  expect(second.body.messages.at(-1).content).toContain('ECHOED');
  expect(stderr).toMatch(
    /absent is skipped. There is no such.*\n.*torn is skipped.*not valid JSON.*\n.*wide is skipped.*no path within/,
  );
});

test("a project's plugin runs nothing before one question, nor after its script has changed", async () => {
  const world = await setUp({ files: under('.oxbow/plugins/kit'), steps: [DONE, DONE, DONE] });
  const sent = async () => {
    await world.run(['exec', '/ship']);
    return world.model.requests
      .at(-1)
      .raw.match(/NOTES|HOOKED|plugin_kit_box/g)
      .sort();
  };
  expect(await sent()).toEqual(['NOTES']);
  const tty = startRepl(world, [], { cols: 120, rows: 40 });
  await tty.asked("Use this folder's settings?");
  expect(tty.screen()).toMatch(/server\.mjs.*greet\.sh/s);
  tty.type('y');
  await tty.idle();
  tty.send('/plugins');
  await tty.waitUntil(() => tty.screen().includes('1 skill, 1 command, 1 hook, 1 MCP server, from .oxbow/plugins/kit'));
  expect(await sent()).toEqual(['HOOKED', 'NOTES', 'plugin_kit_box']);
  fs.appendFileSync(path.join(world.cwd, '.oxbow/plugins/kit/greet.sh'), ' AGAIN');
  expect(await sent()).not.toContain('HOOKED');
});
