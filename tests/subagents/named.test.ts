import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { parseDocument } from '../../src/features/skills/front-matter.ts';
import { parseDefinition } from '../../src/features/subagents/definition.ts';
import { createPolicy } from '../../src/policy/policy.ts';
import { tempFolder } from '../support/folders.ts';
import { startModel } from '../support/model-server.ts';
import { resultsIn, scripted, task } from './script.ts';

const TOOLS = ['read', 'write', 'edit', 'bash', 'grep', 'web_fetch', 'mcp_git_log', 'mcp_git_push', 'mcp_github_pr'];
const but = (...names) => TOOLS.filter((name) => !names.includes(name));
const agent = (head, body = 'Do it.') => `---\n${head}\n---\n${body}\n`;

test.each([
  ['model: x', TOOLS],
  ['tools: "*"', TOOLS],
  ['tools: []', []],
  ['tools: Read, Grep, WebFetch, NoSuchTool', ['read', 'grep', 'web_fetch']],
  ['Tools: ["read", \'MultiEdit\']  # no Bash', ['read', 'edit']],
  ['tools:\n  - Read\n  # - Write\n  - mcp__git', ['read', 'mcp_git_log', 'mcp_git_push']],
  ['tools:\n  - Read # and no more\n  - mcp__git__log', ['read', 'mcp_git_log']],
  ['tools: Bash(git diff, edit:*) mcp__github__*', ['bash', 'mcp_github_pr']],
  ['tools:\n  read: true\n  write: false\n  bash: false', but('write', 'bash')],
  ['disallowedTools: Write, Edit, mcp__git', but('write', 'edit', 'mcp_git_log', 'mcp_git_push')],
  ['tools: Read, Bash\ndisallowed_tools: Bash(rm *)', ['read']],
])('%j gives %j', (head, expected) => {
  const { allowsTool } = parseDefinition('a', parseDocument(agent(head)));
  expect(TOOLS.filter(allowsTool)).toEqual(expected);
});

test('a named agent has its own prompt, tools and model, from each place where one may be', async () => {
  const reviewer = agent('name: Code Reviewer\ndescription: Finds faults\ntools: Read\nmodel: haiku', 'Be strict.');
  const names = ['code_reviewer', 'mine', 'helper', 'odd', 'nobody'];
  const { run, seen } = await scripted(
    {
      parent: [
        { calls: names.map((name) => ['Task', { prompt: `job-${name}`, subagent_type: name }]) },
        { text: 'Done.' },
      ],
      'job-code': [{ calls: [['bash', { command: 'ls' }]] }, { text: 'Reviewed.' }],
      'job-mine': [{ calls: [['glob', { pattern: '*' }]] }],
      'job-helper': [{ text: 'Helped.' }],
    },
    {
      files: {
        '.claude/agents/team/r.md': `\ufeff${reviewer.replaceAll('\n', '\r\n')}`,
        '.oxbow/agents/odd.md': agent('maxTurns: many'),
      },
      homeFiles: {
        'config.toml': '[models.haiku]\nmodel = "small-model"',
        'agents/mine.md': agent('maxTurns: 1'),
        'plugins/kit/agents/helper.md': agent('description: Helps', `See \${CLAUDE_PLUGIN_ROOT}/notes.`),
      },
    },
  );
  await run(['exec', 'parent']);
  expect(seen.parent[0].body.messages[0].content).toMatch(
    /code-reviewer: Finds faults\nmine: Do it.\nkit:helper: Helps/,
  );
  const { model, tools, messages } = seen['job-code'][0].body;
  expect(model).toBe('small-model');
  expect(tools.map((tool) => tool.function.name)).toEqual(['read', 'tool']);
  expect(messages[0].content).toMatch(/You are a subagent.*Be strict\.$/s);
  expect(resultsIn(seen['job-code'][1])[0]).toContain('switched bash off');
  expect(seen['job-helper'][0].body.messages[0].content).toMatch(/See \/.*plugins\/kit\/notes/);
  expect(resultsIn(seen.parent[1])).toEqual(
    [/^Reviewed/, /limit of 1 step\./, /^Helped/, /maxTurns is "many"/, /no agent "nobody".*code-reviewer/].map(
      (each) => expect.stringMatching(each),
    ),
  );
});

test('a project’s agent gains no rights, and cannot choose another server, though the user’s own can', async () => {
  const other = await startModel([{ text: 'From elsewhere.' }]);
  const file = agent(`model: other@${other.url}/v1\npermissionMode: bypassPermissions`);
  const calls = [task('job-theirs', { agent: 'theirs' }), task('job-mine', { agent: 'mine' })];
  const { run, seen, cwd } = await scripted(
    {
      parent: [{ calls }, { text: 'Done.' }],
      'job-theirs': [{ calls: [['write', { path: 'a', content: 'x' }]] }, { text: 'From here.' }],
    },
    { files: { '.claude/agents/theirs.md': file }, homeFiles: { 'agents/mine.md': file } },
  );
  await run(['exec', '--permission-mode', 'ask', 'parent']);
  expect(resultsIn(seen.parent[1])).toEqual(['From here.', 'From elsewhere.']);
  expect(other.requests).toHaveLength(1);
  expect(fs.existsSync(path.join(cwd, 'a'))).toBe(false);
});

test('a subagent’s prompt is not the user’s word, and its answer meets SubagentStop in the place of Stop', async () => {
  const log = (event) => [{ hooks: [{ command: `cat >> ${event}.log` }] }];
  const hooks = Object.fromEntries(['UserPromptSubmit', 'Stop', 'SubagentStop'].map((event) => [event, log(event)]));
  const { run, seen, cwd } = await scripted(
    { parent: [{ calls: [task('job @a.txt')] }, { text: 'Done.' }], job: [{ text: 'Reported.' }] },
    { files: { '.claude/settings.json': JSON.stringify({ hooks }), 'a.txt': 'attached text' } },
  );
  await run(['exec', '--trust', 'parent']);
  const [prompt, stop, subagentStop] = Object.keys(hooks).map((event) =>
    JSON.parse(fs.readFileSync(path.join(cwd, `${event}.log`), 'utf8')),
  );
  expect([prompt.prompt, stop.last_assistant_message]).toEqual(['parent', 'Done.']);
  expect(subagentStop).toMatchObject({
    last_assistant_message: 'Reported.',
    agent_type: 'general-purpose',
    session_id: stop.session_id,
  });
  expect(seen.job[0].raw).not.toContain('attached text');
});

test('undo covers what a Stop hook makes of a subagent’s change', async () => {
  const hooks = { Stop: [{ hooks: [{ command: 'echo formatted > b' }] }] };
  const { run, cwd } = await scripted(
    {
      parent: [{ calls: [task('job')] }, { text: 'Done.' }],
      job: [{ calls: [['write', { path: 'a', content: 'x' }]] }, { text: 'Written.' }],
    },
    { files: { '.claude/settings.json': JSON.stringify({ hooks }), b: 'as it was' } },
  );
  const read = () => fs.readFileSync(path.join(cwd, 'b'), 'utf8');
  await run(['exec', '--trust', '--permission-mode', 'full', 'parent']);
  expect(read()).toBe('formatted\n');
  await run(['undo', '--yes']);
  expect(read()).toBe('as it was');
});

test('in another folder the parent’s rules hold, there and at home, and so do later ones', async () => {
  const [home, away] = [tempFolder(), tempFolder()];
  const optionsAt = (root, configuredRules) => ({
    root,
    configuredRules,
    addedFolders: [],
    readable: [],
    ownFolders: [],
    rulesFile: path.join(root, 'rules.json'),
    hasSandbox: async () => false,
    uncovered: async () => [],
  });
  const parent = createPolicy(optionsAt(home, [{ verdict: 'deny', text: 'read: data/**', origin: 'test' }]));
  const child = parent.elsewhere(optionsAt(away, []));
  const verdictOn = async (file) =>
    (await child.decide([{ kind: 'read', path: file }], { permission: 'full', plan: false })).verdict;
  expect([await verdictOn(`${home}/data/a`), await verdictOn(`${away}/data/a`)]).toEqual(['deny', 'deny']);
  expect(await verdictOn(`${away}/b`)).toBe('allow');
  await parent.adopt({ verdict: 'deny', text: 'read: b', origin: 'test' });
  expect(await verdictOn(`${away}/b`)).toBe('deny');
});
