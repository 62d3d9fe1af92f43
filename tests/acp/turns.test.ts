import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { PNG } from 'pngjs';
import { expect, test } from 'vitest';
import { setUp } from '../support/cli.ts';
import { gate } from '../support/model-server.ts';
import { until } from '../support/until.ts';
import { openEditor } from './editor.ts';

async function start(setup = {}, options = {}) {
  const cli = await setUp(setup);
  const editor = await openEditor(cli, options);
  const opened = await editor.open();
  const read = (name) => fs.readFileSync(path.join(cli.cwd, name), 'utf8');
  return { ...cli, editor, opened, read };
}
const call = (name, args) => ({ calls: [[name, args]] });
const optionIds = ({ options }) => options.map(({ optionId }) => optionId);

test('a turn shows thoughts, a plan, and calls with their kinds, places and diffs, and asks at the call', async () => {
  const { editor, cwd, read, model } = await start(
    {
      files: { 'a.txt': 'one\ntwo\n' },
      steps: [
        { thinking: 'Let me see.', ...call('todo', { items: [{ text: 'Edit', status: 'in_progress' }] }) },
        call('read', { path: 'a.txt' }),
        call('edit', { path: 'a.txt', old_text: 'two', new_text: '2' }),
        call('write', { path: 'b.txt', content: 'new\n' }),
        { text: ['All ', 'done.'] },
      ],
    },
    { args: ['--permission-mode', 'ask'] },
  );
  editor.picks.push('yes', 'no');
  expect(await editor.prompt('go')).toBe('end_turn');

  const file = path.join(cwd, 'a.txt');
  const diff = { type: 'diff', path: file, oldText: 'one\ntwo\n', newText: 'one\n2\n' };
  expect([editor.said('agent_thought_chunk'), editor.said()]).toEqual(['Let me see.', 'All done.']);
  expect(editor.of('plan')).toMatchObject([{ entries: [{ content: 'Edit', status: 'in_progress' }] }]);
  expect(editor.calls()).toMatchObject([
    { kind: 'read', title: 'read a.txt', status: 'completed', locations: [{ path: file }] },
    { kind: 'edit', status: 'completed', content: [diff], locations: [{ path: file, line: 2 }] },
    { kind: 'edit', status: 'failed' },
  ]);
  expect(editor.asked[0].toolCall.toolCallId).toBe(editor.calls()[1].toolCallId);
  expect(editor.asked[0].toolCall.content).toContainEqual(diff);
  expect(editor.asked[0].options.map(({ kind }) => kind)).toEqual(['allow_once', 'allow_always', 'reject_once']);
  expect(editor.asked[1].toolCall.content[0]).toMatchObject({ oldText: null, newText: 'new\n' });
  expect([read('a.txt'), fs.existsSync(path.join(cwd, 'b.txt'))]).toEqual(['one\n2\n', false]);
  expect(model.results().at(-1)).toContain('declined');

  editor.picks.push(({ options }) => options[0].optionId);
  expect(await editor.prompt('/undo')).toBe('end_turn');
  expect(read('a.txt')).toBe('one\ntwo\n');
});

test('a cancel stops a reply, a command, a question and a turn that has yet to start', async () => {
  const { editor, model, cwd } = await start({}, { args: ['--permission-mode', 'full'] });
  const cancelWhen = async (condition, text = 'go') => {
    const stopped = editor.prompt(text);
    await until(condition);
    await editor.cancel();
    expect(await stopped).toBe('cancelled');
  };
  // The first turn may get as far as a request.
  model.steps.push(function step({ raw }) {
    if (raw.includes('second try')) return { text: ['Half', gate().closed] };
    model.steps.unshift(step);
    return { text: [gate().closed] };
  });
  await cancelWhen(() => true);
  await cancelWhen(() => editor.said().includes('Half'), 'second try');

  model.steps.push(call('bash', { command: 'echo $((6 * 7)); sleep 600' }));
  await cancelWhen(() => JSON.stringify(editor.calls()[0]?.content ?? '').includes('42'));
  expect(editor.calls()).toMatchObject([{ kind: 'execute', status: 'failed' }]);

  // This editor never answers the request.
  await editor.set('mode', 'ask');
  model.steps.push(call('write', { path: 'a.txt', content: 'a' }));
  editor.picks.push(() => gate().closed);
  await cancelWhen(() => editor.asked.length > 0);
  expect(editor.calls()[1].status).toBe('failed');
  expect(fs.existsSync(path.join(cwd, 'a.txt'))).toBe(false);

  model.steps.push({ text: 'Back.' });
  expect(await editor.prompt('again')).toBe('end_turn');
});

test('a limit is a stop reason, and a failure is an error that says why', async () => {
  const { editor } = await start({
    homeFiles: { 'config.toml': 'max_steps = 1' },
    steps: [
      { text: 'Long', finish: 'length' },
      call('glob', { pattern: '*' }),
      { status: 401, body: { error: { message: 'No such key.' } } },
    ],
  });
  expect(await editor.prompt('one')).toBe('max_tokens');
  expect(await editor.prompt('two')).toBe('max_turn_requests');
  await expect(editor.prompt('three')).rejects.toThrow('No such key.');
});

test('a plan is approved in the editor, and forms take the text that a choice needs', async () => {
  const { editor, opened, model, read } = await start(
    {
      steps: [
        call('write', { path: 'a.txt', content: 'early' }),
        call('exit_plan_mode', { plan: '1. Write' }),
        call('exit_plan_mode', { plan: '1. Write well' }),
        call('bash', { command: 'echo bad > a.txt' }),
        { text: 'Done.' },
      ],
    },
    { capabilities: { elicitation: { form: {} } } },
  );
  expect(opened.modes.currentModeId).toBe('auto');
  await editor.request('session/set_mode', { sessionId: editor.sessionId, modeId: 'plan' });
  editor.picks.push('no', 'ask', 'edit');
  editor.texts.push('Do it well', 'echo good > a.txt');
  expect(await editor.prompt('go')).toBe('end_turn');
  expect(model.results()[1]).toContain('They say: Do it well');
  expect(editor.asked[1].toolCall.content[0].content.text).toBe('1. Write well');
  expect(editor.of('current_mode_update').map(({ currentModeId }) => currentModeId)).toEqual(['plan', 'ask']);
  expect(editor.of('config_option_update').at(-1).configOptions[0].currentValue).toBe('ask');
  expect(read('a.txt')).toBe('good\n');
  expect(editor.calls().map(({ kind, status }) => `${kind} ${status}`)).toEqual([
    'edit failed',
    'switch_mode completed',
    'switch_mode completed',
    'execute completed',
  ]);
});

test('without forms, the model’s question can be answered by a button or by the next message', async () => {
  const question = call('ask_user', { question: 'Which?', options: ['Left', 'Right'] });
  const { editor, model } = await start({ steps: [question, question] });
  editor.picks.push('1', '_dismiss');
  expect(await editor.prompt('go')).toBe('cancelled');
  expect(optionIds(editor.asked[0])).toEqual(['0', '1', '_dismiss']);
  expect(model.results()).toEqual(['The user chose: Right']);
});

test('the model and the effort are controls, and slash commands run', async () => {
  const { editor, opened, model } = await start({
    homeFiles: { 'config.toml': '[models.other]\nmodel = "other-model"', 'commands/greet.md': 'Greet $ARGUMENTS.' },
    steps: [{ text: 'One.' }, { text: 'Two.' }, { text: 'Three.' }],
  });
  expect(opened.configOptions[1]).toMatchObject({ category: 'model', currentValue: 'test-model' });
  expect(opened.configOptions[1].options.map(({ value }) => value)).toContain('other');
  await editor.set('model', 'other');
  const { configOptions } = await editor.set('effort', 'high');
  expect(configOptions.map(({ currentValue }) => currentValue)).toEqual(['auto', 'other', 'high']);
  await expect(editor.set('mode', 'wild')).rejects.toThrow('read-only, ask, auto, full, plan');

  const names = () =>
    editor
      .of('available_commands_update')
      .at(-1)
      ?.availableCommands.map(({ name }) => name);
  await until(() => names()?.includes('greet'));
  expect(names()).toEqual(expect.arrayContaining(['help', 'compact', 'undo']));
  expect(names()).not.toContain('new');
  await editor.prompt('/greet Ada');
  expect(model.requests[0].body.model).toBe('other-model');
  expect(model.requests[0].raw).toContain('Greet Ada.');
  await editor.prompt('/usr/bin/env is missing');
  await editor.prompt('/plan a change');
  expect(editor.said()).toBe('One.Two.Three.');
  await editor.prompt('/status');
  expect(editor.said()).toMatch(/\| Model \| other/);
  await editor.prompt('/help');
  expect(editor.said()).toContain('| /compact');
  await expect(editor.prompt('/clear')).rejects.toThrow('list of threads');
});

test('images, linked files and the editor’s own text are attached, and name no further file', async () => {
  const files = { 'my notes.txt': 'first\nsecond\nthird\n', 'a.ts': 'on disk', 'other.txt': 'not asked for' };
  const { editor, model, cwd } = await start({ files, steps: [{ text: 'Seen.' }, { text: 'Cut.' }] });
  const uri = (name) => pathToFileURL(path.join(cwd, name)).href;
  const image = {
    type: 'image',
    mimeType: 'image/png',
    data: PNG.sync.write(new PNG({ width: 2, height: 2 })).toString('base64'),
  };
  await editor.prompt(
    'Compare',
    { type: 'resource_link', name: 'notes', uri: `${uri('my notes.txt')}#L2:2` },
    ' with ',
    { type: 'resource', resource: { uri: uri('a.ts'), text: 'unsaved @other.txt' } },
    image,
  );
  const { raw } = model.requests[0];
  for (const text of [
    'Compare @\\"my notes.txt\\":2-2 with [a.ts] [image]',
    'second',
    'unsaved @other.txt',
    image.data,
  ])
    expect(raw).toContain(text);
  for (const text of ['on disk', 'not asked for', 'third']) expect(raw).not.toContain(text);

  await expect(editor.prompt({ ...image, data: 'AAAA' })).rejects.toThrow('is no PNG');
  await editor.prompt({ type: 'resource', resource: { uri: uri('a.ts'), text: 'a long line\n'.repeat(200_000) } });
  expect(model.requests[1].raw.length).toBeLessThan(500_000);
});

test('a subagent’s approval comes to the editor, and its change is shown', async () => {
  const steps = [
    call('task', { prompt: 'Write a.txt' }),
    call('write', { path: 'a.txt', content: 'a\n' }),
    { text: 'Written.' },
    { text: 'Done.' },
  ];
  const { editor, read } = await start({ steps }, { args: ['--permission-mode', 'ask'] });
  editor.picks.push('yes');
  expect(await editor.prompt('go')).toBe('end_turn');
  expect([read('a.txt'), editor.said()]).toEqual(['a\n', 'Done.']);
  expect(editor.calls()).toMatchObject([
    { name: 'task', status: 'completed' },
    { name: 'write', status: 'completed', content: [{ type: 'diff', newText: 'a\n' }] },
  ]);
});
