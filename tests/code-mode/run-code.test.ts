import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { own, program } from '../mcp/support.ts';
import { KEY } from '../support/cli.ts';
import { readTree } from '../support/folders.ts';
import { AUTO, FULL, runSteps } from './support.ts';

test('a field is summed over many files in one step, and only the sum reaches the model', async () => {
  const order = (at) => `\ufeff{"total": ${at},\r\n"note": "private-${'x'.repeat(at === 7 ? 200_000 : 9)}"}`;
  const files = Object.fromEntries(Array.from({ length: 400 }, (_, at) => [`data/${at}.json`, order(at)]));
  const { results, ends, events, model } = await runSteps(
    [
      `const texts = await Promise.all((await ox.fs.glob('data/*.json')).map((file) => ox.fs.read(file)));
       return texts.reduce((sum, text) => sum + JSON.parse(text).total, 0);`,
      { calls: [['write', { path: 'data/1.json', content: 'new' }]] },
    ],
    { files: { ...files, 'data/old/0.json': '{"total": 1}' }, args: AUTO },
  );
  expect(results[0]).toBe('79800');
  expect(ends[0].summary).toBe('glob, read ×400');
  expect(events.filter(({ type }) => type === 'nested_call')).toHaveLength(401);
  expect(JSON.stringify(events) + model.requests.at(-1).raw).not.toContain('private-');
  expect(results[1]).toContain('Read it before you overwrite it');
});

test('tools give values, writes keep their order, and undo takes them back', async () => {
  const { results, ends, read, has, run } = await runSteps(
    [
      `await Promise.all([ox.fs.write('n.txt', '1'), ox.tools.edit({ path: 'n.txt', old_text: '1', new_text: '2' }),
         ox.fs.move('n.txt', 'sub/m.txt'), ox.fs.write('a.txt', 'one\\nmore\\n')]);
       const long = await ox.tools.bash({ command: 'seq 200000; exit 3' });
       return [await ox.fs.list('.'), await ox.fs.glob('*.txt'), await ox.fs.exists('n.txt'), await ox.fs.glob('*.none'), await ox.tools.grep({ pattern: 'a', glob: '*.none' }), await ox.tools.grep({ pattern: 'mor' }),
         long.exitCode, long.output.split('\\n').length, await ox.user.ask('Which?', ['a', 'b'])];`,
    ],
    { files: { 'a.txt': 'one\r\n' }, args: FULL },
  );
  expect(JSON.parse(results[0].split('\n')[0])).toEqual([
    ['a.txt', 'sub/'],
    ['a.txt'],
    false,
    [],
    [],
    [{ path: 'a.txt', line: 2, text: 'more' }],
    3,
    200_001,
    null,
  ]);
  expect([read('sub/m.txt'), read('a.txt')]).toEqual(['2', 'one\r\nmore\r\n']);
  expect(ends[0].display.files.map((file) => file.path)).toEqual(['n.txt', 'n.txt', 'a.txt']);
  await run(['undo', '--yes']);
  expect([has('sub/m.txt'), read('a.txt')]).toEqual([false, 'one\r\n']);
});

test.each([[['--plan']], [['--permission-mode', 'ask']]])('with %j a script changes nothing', async (args) => {
  const { results, has, stderr } = await runSteps(
    ["await ox.fs.read('a.txt');\nconsole.log('so far');\nawait ox.fs.write('b.txt', 'x');"],
    { files: { 'a.txt': 'a' }, args },
  );
  expect(results[0]).toMatch(
    /^so far\nThe script failed\. .*\nAt line 3: await ox\.fs\.write.*\n- read a\.txt \(1 B\)\n- write b\.txt \(denied/s,
  );
  expect(stderr).toContain('write b.txt');
  expect(has('b.txt')).toBe(false);
});

test('secrets stay out of a script, and a file that has changed is not replaced', async () => {
  const { results, read } = await runSteps(
    [
      "return escape(await ox.fs.read('.env'))",
      "return [...await ox.fs.read('key.txt')].join(' ')",
      "return await ox.tools.grep({ pattern: 'sk-|TOKEN' })",
      "await ox.fs.read('a.txt'); await ox.fs.remove('a.txt'); await ox.fs.move('b.txt', 'a.txt'); return ox.fs.read('a.txt')",
      { calls: [['read', { path: 'a.txt' }]] },
      "await ox.fs.write('a.txt', 'script')",
      { calls: [['write', { path: 'a.txt', content: 'model' }]] },
      'await ox.tools.run_code({ code: "return 1" })',
      "await ox.tools.grep({ pattern: 'a', colour: true })",
    ],
    { files: { '.env': 'TOKEN=hidden', 'key.txt': KEY, 'a.txt': 'a', 'b.txt': 'b' }, args: AUTO },
  );
  expect(results[0]).toContain('may hold secrets');
  expect(results[1]).toContain("holds one of Oxbow's keys");
  expect(JSON.parse(results[2])).toEqual([{ path: 'key.txt', line: 1, text: '[redacted]' }]);
  expect(results[3]).toBe('b');
  expect(results[6]).toContain('has changed since you read it');
  expect(read('a.txt')).toBe('script');
  expect(results[7]).toContain('run_code cannot call itself');
  expect(results[8]).toContain('grep has no such argument: colour');
});

test('hooks see each call, and one can stop the script and the turn', async () => {
  const hook = (matcher, answer) => ({
    matcher,
    hooks: [{ type: 'command', command: `echo '${JSON.stringify(answer)}'` }],
  });
  const hooks = {
    PreToolUse: [hook('Write', { decision: 'block', reason: 'No writing.' }), hook('Bash', { continue: false })],
  };
  const { results, has, code } = await runSteps(
    [
      "try { await ox.fs.write('a', 'x') } catch (error) { return error.message }",
      "for (;;) try { await ox.tools.bash({ command: 'touch b' }) } catch {}",
    ],
    { files: { '.claude/settings.json': JSON.stringify({ hooks }) }, args: [...FULL, '--trust'] },
  );
  expect(results[0]).toMatch(/No writing\..*\[1 of 1 call did not succeed/s);
  expect([has('a'), has('b'), code, results.length]).toEqual([false, false, 1, 2]);
});

test('ox.fs shows skills and earlier chats, and no path leads out of its place', async () => {
  const ways = [
    '../user/out.txt',
    'link/out.txt',
    '/workspace/../user/out.txt',
    '/skills/tidy/../../../out.txt',
    '/skills/tidy/up/out.txt',
  ];
  const attempts = (call, paths) =>
    `return Promise.all(${JSON.stringify(paths)}.map((file) => ox.fs.${call}.then(() => 'done', (error) => error.message)))`;
  const { results } = await runSteps(
    [
      `const [chat] = JSON.parse(await ox.fs.read('/chats/index.json'));
       return [await ox.fs.read(chat.path), await ox.fs.list('/skills'), await ox.fs.glob('/skills/tidy/*.txt'), await ox.fs.read('/skills/tidy/a.txt')]`,
      attempts('read(file)', ways),
      attempts("write(file, 'x')", ways),
      attempts("write(file, 'x')", ['/skills/tidy/a.txt', '/chats/index.json']),
      attempts('glob(file)', ['link/*', '../*']),
    ],
    {
      args: FULL,
      files: { 'seen.txt': 'only in a result' },
      homeFiles: { 'skills/tidy/SKILL.md': '---\ndescription: Tidies\n---\nTidy.', 'skills/tidy/a.txt': 'aid' },
      async prepare({ base, cwd, home, model, run }) {
        const outside = path.join(base, 'user');
        fs.writeFileSync(path.join(outside, 'out.txt'), 'outside');
        fs.symlinkSync(outside, path.join(cwd, 'link'));
        fs.symlinkSync(outside, path.join(home, 'skills/tidy/up'));
        model.steps.unshift({ calls: [['read', { path: 'seen.txt' }]] }, { text: 'It is teal.' });
        await run(['exec', 'Which colour?']);
      },
    },
  );
  const [chat, ...rest] = JSON.parse(results[0]);
  expect(chat).toMatch(/## User\n\nWhich colour\?\n\n## Assistant\n\nIt is teal\.\n$/);
  expect(rest).toEqual([['tidy/'], ['/skills/tidy/a.txt'], 'aid']);
  for (const at of [1, 2, 4]) for (const message of JSON.parse(results[at])) expect(message).toContain('leads out of');
  for (const message of JSON.parse(results[3])) expect(message).toContain('is read-only');
});

test('the description of ox is sent only on demand, and ox.help runs nothing', async () => {
  const { results, model, events } = await runSteps([
    { calls: [['tool', { name: 'run_code' }]] },
    "return await ox.help('run_tests') + await ox.help('fs')",
    "const fs = require('fs')",
  ]);
  expect(model.requests[0].raw).not.toContain('ox.fs');
  expect(results[0]).toContain('ox.tools.NAME(args)');
  expect(results[1]).toMatch(/^run_tests: .*index\.json/s);
  expect(events.some(({ type }) => type === 'nested_call')).toBe(false);
  expect(results[2]).toContain('There is no Node here');
});

test('a script calls MCP tools by the rules, and hands work to a subagent', async () => {
  const { results, has } = await runSteps(
    [
      "return [await ox.tools.mcp_kit_echo({ text: 'hi' }), await ox.tools.mcp_kit_save_file({ path: 'a', text: '' }).catch(() => 'denied')]",
      "return (await ox.tools.task({ prompt: 'Name a colour.' })).toUpperCase()",
      { text: 'Teal.' },
    ],
    { homeFiles: own({ kit: program() }, '[permissions]\nallow = ["mcp: kit/echo"]'), args: AUTO },
  );
  expect(JSON.parse(results[0].split('\n')[0])).toEqual(['echo {"text":"hi"}', 'denied']);
  expect(has('a')).toBe(false);
  expect(results[1]).toContain('TEAL.');
});

test('the files of services are read unasked, and those beside them are not', async () => {
  const { results } = await runSteps(
    ['services/shop/a.txt', 'other.txt'].map((name) => `return ox.tools.read({ path: '~/oxbow/${name}' })`),
    { homeFiles: { 'services/shop/a.txt': 'open', 'other.txt': 'closed' } },
  );
  expect(results).toEqual(['open', expect.stringContaining('needs approval')]);
});

test('a structured result of an MCP tool is a value, and /services is read but not written', async () => {
  const EXTRA = JSON.stringify([{ name: 'measure', inputSchema: { type: 'object' } }]);
  const { results } = await runSteps(
    [
      'return (await ox.tools.mcp_kit_measure({})).size',
      "return [await ox.fs.glob('/services/**/*.txt'), await ox.fs.read('/services/shop/a.txt')]",
      `const changes = [['write', '/services/shop/a.txt', ''], ['remove', '/services/shop'], ['move', '/services/shop/a.txt', 'a.txt']];
       for (const [verb, ...args] of changes) await ox.fs[verb](...args).catch(() => {});
       return ox.fs.read('/services/shop/a.txt')`,
    ],
    { homeFiles: { ...own({ kit: program({ EXTRA }) }), 'services/shop/a.txt': 'open' }, args: FULL },
  );
  expect(results.slice(0, 2).map((text) => JSON.parse(text))).toEqual([
    [2, 3],
    [['/services/shop/a.txt'], 'open'],
  ]);
  expect(results[2]).toMatch(/^open/);
});

test('no file tool, search, script or export gets the browser’s cookies, even in full mode', async () => {
  const { results, model, run, base } = await runSteps(
    [
      { calls: [['read', { path: '~/oxbow/browser/cookies.json' }]] },
      { calls: [['grep', { pattern: 'crumb-\\d', path: '~' }]] },
      { calls: [['artifact', { name: 'copy', from: '~/oxbow/browser/cookies.json' }]] },
      "return ox.fs.read('/services/jar/cookies.json')",
    ],
    {
      homeFiles: {
        'browser/cookies.json': '"crumb-42"',
        'services/a/b.txt': '',
        'skills/a/b.txt': '',
        'artifacts/a': '',
      },
      args: FULL,
      prepare({ home }) {
        for (const part of ['services', 'skills', 'artifacts'])
          fs.symlinkSync(path.join(home, 'browser'), path.join(home, part, 'jar'), 'junction');
      },
    },
  );
  expect(results).toEqual(
    ['sign-ins', 'No matches', 'sign-ins', 'leads out'].map((part) => expect.stringContaining(part)),
  );
  await run(['home', 'export', path.join(base, 'out')]);
  const exported = readTree(path.join(base, 'out'));
  expect(exported).toHaveProperty(['artifacts/a']);
  expect(JSON.stringify([exported, model.requests])).not.toContain('crumb-42');
});
