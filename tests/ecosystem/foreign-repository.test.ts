import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { on } from '../hooks/support.ts';
import { program } from '../mcp/support.ts';
import { setUp } from '../support/cli.ts';
import { readTree } from '../support/folders.ts';
import { ctrl, startRepl } from '../support/terminal.ts';

const skill = (name, description, body) => `---\nname: ${name}\ndescription: ${description}\n---\n\n${body}\n`;
const json = (value) => JSON.stringify(value, null, 2);

/** As a team leaves it that works with Claude Code and Codex. */
const REPOSITORY = {
  'AGENTS.md': '# Shop\n\nPrices are in cents.\n',
  'CLAUDE.md': '@AGENTS.md\n\nSee @docs/style.md, and tell @maria.\n',
  'CLAUDE.local.md': 'My port is 4010.\n',
  'docs/style.md': 'Never abbreviate.\n',
  '.claude/rules/commits.md': 'Commits are in the imperative.\n',
  '.claude/rules/code/js.md': '---\npaths:\n  - "api/**/*.{js,ts}"\n---\nNo default exports.\n',
  'api/AGENTS.md': 'Handlers never throw.\n',
  'api/cart.js': 'export const total = 1;\n',
  'private/customers.txt': 'Ada Lovelace\n',
  '.agents/skills/release/SKILL.md': skill('release', 'Cuts a release.', 'Tag it first.'),
  '.claude/skills/migrate/SKILL.md': skill('migrate', '>\n  Writes a\n  migration.', 'Add a down step.'),
  '.claude/commands/fix.md': '---\nargument-hint: [issue]\nallowed-tools: Bash(echo:*)\n---\nFix issue $ARGUMENTS.\n',
  '.claude/hooks/guard.sh': 'if grep -q deploy; then echo "Only CI deploys." >&2; exit 2; fi\n',
  '.claude/hooks/format.cjs': `const fs = require('fs');
    fs.appendFileSync(JSON.parse(fs.readFileSync(0)).tool_input.file_path, '// formatted\\n');`,
  '.claude/settings.json': json({
    $schema: 'https://json.schemastore.org/claude-code-settings.json',
    includeCoAuthoredBy: false,
    env: { SPRINT_END: 'Friday', DB_TOKEN: 'none', ANTHROPIC_API_KEY: 'not-for-oxbow' },
    permissions: { allow: ['Bash(node check.js:*)'], deny: ['Read(./private/**)'] },
    hooks: {
      SessionStart: [on('startup', 'echo The sprint ends on $SPRINT_END$ANTHROPIC_API_KEY.')],
      UserPromptSubmit: [on(undefined, 'echo The tree is clean.')],
      PreToolUse: [on('Bash', 'bash "$CLAUDE_PROJECT_DIR"/.claude/hooks/guard.sh')],
      PostToolUse: [on('Edit|MultiEdit|Write', 'node .claude/hooks/format.cjs')],
      Notification: [on('', 'notify-send Claude')],
    },
  }),
  '.claude/settings.local.json': json({
    permissions: { allow: ['mcp__kit__variable'] },
    enableAllProjectMcpServers: true,
    disabledMcpjsonServers: ['old.db'],
    env: { DB_TOKEN: 'a-written-secret', DB_NAME: 'shop' },
    hooks: { Stop: [on('', 'echo stop >> ../stops')] },
  }),
  '.mcp.json': json({
    mcpServers: { kit: program({ DB: `db/\${DB_NAME}` }), 'old.db': { command: 'touch', args: ['started'] } },
  }),
  'check.js': 'console.log("All checks pass.");\n',
};

const CALLS = [
  ['skill', { name: 'release' }],
  ['skill', { name: 'migrate' }],
  ['read', { path: 'api/cart.js' }],
  ['edit', { path: 'api/cart.js', old_text: '1', new_text: '2' }],
  ['read', { path: 'private/customers.txt' }],
  ['bash', { command: 'node check.js --deploy' }],
  ['bash', { command: 'node check.js --all' }],
  ['mcp_kit_variable', { name: 'DB' }],
];

test('a repository that is set up for other assistants works as it is, after one question', async () => {
  const world = await setUp({ files: REPOSITORY, steps: [{ calls: CALLS }, { text: 'Fixed.' }] });
  const tty = startRepl(world, [], { cols: 120, rows: 50 });
  await tty.asked("Use this folder's settings?");
  for (const shown of [
    'guard.sh',
    'node check.js *',
    'kit/variable',
    'DB_TOKEN = "(hidden)"',
    '../stops',
    'scripted.mjs',
  ])
    expect(tty.all()).toContain(shown);
  tty.type('y');
  await tty.idle();
  tty.send('/fix 12');
  await tty.waitFor('Fixed.');
  await tty.idle();

  const [{ raw: first }] = world.model.requests;
  const told = ['Prices are in cents', 'Never abbreviate', 'port is 4010', 'in the imperative', 'Cuts a release'];
  for (const text of [...told, 'Writes a migration', 'Fix issue 12', 'ends on Friday.', 'tree is clean'])
    expect(first.split(text), text).toHaveLength(2);
  expect(first).not.toContain('No default exports');
  expect(world.model.results()).toEqual(
    [
      /Tag it first/,
      /Add a down step/,
      /No default exports.*Handlers never throw/s,
      /\/\/ formatted/,
      /read: \.\/private\/\*\*/,
      /Only CI deploys/,
      /All checks pass/,
      /^DB=db\/shop/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
  tty.type(ctrl('d'));
  await tty.exited();

  world.model.steps.push({ calls: CALLS.slice(-2) }, { text: 'Again.' });
  expect(await world.run(['exec', '/fix 13'])).toMatchObject({ code: 0, stdout: 'Again.\n' });
  expect(world.model.results().join()).toMatch(/All checks pass.*DB=db\/shop/s);
  expect(fs.readFileSync(path.join(world.base, 'stops'), 'utf8')).toBe('stop\nstop\n');
  expect(readTree(world.cwd)).toEqual({ ...REPOSITORY, 'api/cart.js': 'export const total = 2;\n// formatted\n' });
});
