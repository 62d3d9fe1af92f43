// What is cut to a stated size or removed at a stated age, and never refused.
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { estimateTokens } from '../../src/core/tokens.ts';
import { openEditor } from '../acp/editor.ts';
import { withAgent } from '../other-agents/support.ts';
import { readTree, writeFiles } from '../support/folders.ts';
import { repository } from '../support/repository.ts';
import { until } from '../support/until.ts';
import { call, EXEC, each, fill, named, served, tryLarge } from './capped.ts';

const DAY_MS = 86_400_000;
const GB = 2 ** 30;
const count = (text, pattern) => text.match(pattern)?.length ?? 0;
const windowOf = (tokens, more = '') => ({ 'config.toml': `${more}\n[models.test-model]\ncontext_window = ${tokens}` });
/** `judge` gets the last result that the model was sent. */
const result = (judge) => ({
  after: ({ model }) => judge(model.requests.at(-1).body.messages.at(-1).content),
});

/** The prompt must grow with `files`, by most of `tokens` and no more than that and a heading. */
function takesShare(files, window, tokens, config = '') {
  return {
    homeFiles: windowOf(window, config),
    async after({ run, home, model }) {
      writeFiles(home, files);
      await run(EXEC);
      const [without, full] = model.requests.map(({ body }) =>
        estimateTokens(body.messages.map(({ content }) => content).join('\n')),
      );
      expect(full - without).toBeGreaterThan(tokens / 2);
      expect(full - without).toBeLessThan(tokens + 100);
    },
  };
}
const described = (name) => `---\nname: ${name}\ndescription: ${fill(1000, 'Does a thing. ')}\n---\nGo.`;
const SKILLS = named(4000, (at) => [`skills/skill-${at}/SKILL.md`, described(`skill-${at}`)]);
const AGENTS = named(2000, (at) => [`agents/agent-${at}.md`, described(`agent-${at}`)]);
const MEMORIES = { 'memories.md': each(20_000, (at) => `- The port of service ${at} is secret.\n`).join('') };

const write = (at) => [{ calls: [['write', { path: `f${at}`, content: 'a' }]] }, { text: 'Done.' }];
/** After four turns, `age` makes their records (oldest first) and other stores what a long use would. Then comes a fifth. */
const pruned = (age, proof) => ({
  steps: each(5, write).flat(),
  async drive({ run, home, cwd }) {
    for (let turn = 0; turn < 4; turn++) await run(EXEC);
    const stores = `${home}/checkpoints`;
    const [own] = fs.readdirSync(stores);
    const folder = `${stores}/${own}/records`;
    function otherStore(name, days, bytes, workspace = cwd) {
      const [marker, usedAt] = [`${stores}/${name}/store.json`, new Date(Date.now() - days * DAY_MS)];
      fs.mkdirSync(`${stores}/${name}`);
      fs.writeFileSync(marker, JSON.stringify({ oxbowCheckpoints: 1, workspace }));
      fs.utimesSync(marker, usedAt, usedAt);
      fs.writeFileSync(`${stores}/${name}/data`, '');
      fs.truncateSync(`${stores}/${name}/data`, bytes);
    }
    const records = fs.readdirSync(folder).sort();
    age({ records: records.map((name) => `${folder}/${name}`), otherStore });
    fs.rmSync(`${stores}/${own}/swept`);
    await run(EXEC);
    const kept = fs.readdirSync(folder).length;
    await run(['undo', '--yes']);
    const others = fs.readdirSync(stores).filter((name) => name !== own);
    return `records ${kept}, others ${others.sort()}, files ${fs.readdirSync(cwd).sort()}.`;
  },
  proof,
});

/** A llama-server on this machine, which has no GPU for it. */
const ON_CPU = {
  routes: {
    '/v1/models': { data: [{ id: 'test-model', owned_by: 'llamacpp' }] },
    '/props': { default_generation_settings: { n_ctx: 100_000 } },
  },
};
const askedOnCpu = (line, tokens) =>
  served(
    async (ask, client, { model }) => {
      ask('session/command', { line }).catch(() => {});
      const { body } = await until(
        () => model.requests[0],
        () => JSON.stringify(client.messages.slice(-5)),
      );
      const sent = estimateTokens(body.messages.at(-1).content);
      expect(sent).toBeGreaterThan(tokens / 2);
      expect(sent).toBeLessThan(tokens + 100);
    },
    {
      ...ON_CPU,
      before({ cwd }) {
        const { write, git } = repository({ a: '' }, cwd);
        write(named(40, (at) => [`f${at}`, fill(line === '/commit' ? 2e5 : 800, 'const value = compute(1);\n')]));
        git('add', '.');
      },
    },
  );

tryLarge({
  'checkpoints of 29 and 31 days': () =>
    pruned(({ records }) => {
      for (const [at, days] of [300, 31, 29].entries())
        fs.renameSync(records[at], records[at].replace(/\d{13}(?=-\w+$)/, Date.now() - days * DAY_MS));
    }, /records 3, others , files f0,f1,f2,f3\./),
  'checkpoints of 11 GB': () =>
    pruned(({ records }) => {
      for (const [at, share] of [10, 0.1, 0.45, 0.5].entries())
        fs.truncateSync(`${records[at]}/contents`, Math.floor(share * GB));
    }, /records 3, others , files f0,f1,f2,f3\./),
  "other workspaces' checkpoints, by age": () =>
    pruned(({ otherStore }) => {
      for (const days of [29, 31]) otherStore(`here${days}`, days, 1);
      for (const days of [6, 8]) otherStore(`gone${days}`, days, 1, '/no/such/folder');
    }, /records 5, others gone6,here29,/),
  "other workspaces' checkpoints of 50 GB": () =>
    pruned(({ otherStore }) => {
      for (let at = 0; at < 25; at++) otherStore(`s${at}`, at + 0.5, 2 * GB);
    }, /records 5, others s0,s1, /),

  'skills in a small window': () => takesShare(SKILLS, 32_000, 1280),
  'skills in a huge window': () => takesShare(SKILLS, 1e6, 4000),
  'agents in a small window': () => takesShare(AGENTS, 32_000, 640),
  'agents in a huge window': () => takesShare(AGENTS, 1e6, 2000),
  'memories in a small window': () => takesShare(MEMORIES, 32_000, 1600, 'memories = true'),
  'memories in a huge window': () => takesShare(MEMORIES, 1e6, 4000, 'memories = true'),
  'a commit message on a CPU': () => askedOnCpu('/commit', 2500),
  'a review on a CPU': () => askedOnCpu('/review', 4000),

  '20,000 matches in 2,000 files': () =>
    call(
      'grep',
      { pattern: '~' },
      {
        files: named(2000, (at) => [`f${at}`, fill(20, '~\n')]),
        ...result((text) => `shown ${count(text, /~/g)}. ${text.slice(-200)}`),
        proof: /shown 200\..*of over 2000 matches/s,
      },
    ),
  'a glob of 30,000 files': () =>
    call(
      'glob',
      { pattern: '*.a' },
      {
        files: named(30_000, (at) => [`${at}.a`, '']),
        ...result((text) => `shown ${count(text, /^\d+\.a$/gm)}. ${text.slice(-200)}`),
        proof: /shown 300\..*of over 5000 files/s,
      },
    ),
  'a question that 2,000 files answer': () =>
    call(
      'codebase_search',
      { query: 'parse header' },
      {
        files: named(2000, (at) => [
          `f${at}.js`,
          fill(5000, `function parseHeader${at}() {} // ${'so '.repeat(30)}\n`),
        ]),
        ...result((text) => `files ${count(text, /^f\d+\.js$/gm)}, fits ${text.length <= 6000}.`),
        proof: /files 12, fits true/,
      },
    ),
  'questions about more code than the index holds': () => ({
    env: { OXBOW_LOG: 'debug' },
    before({ cwd, home, model }) {
      const wordOf = (at) =>
        at
          .toString(20)
          .replace(/\d/g, (digit) => 'klmnopqrtu'[digit])
          .padEnd(6, 'z');
      const words = each(5e4, wordOf).join('\n');
      for (let at = 0; at < 1200; at++) fs.writeFileSync(`${cwd}/f${at}.js`, words);
      fs.writeFileSync(`${cwd}/found.js`, 'function handleNeedle() {}\n');
      const question = { calls: [['codebase_search', { query: 'where is the needle handled' }]] };
      const isGivenUp = () =>
        Object.values(readTree(`${home}/cache/logs`))
          .join()
          .includes('givenUp');
      model.steps.unshift(question, () => until(isGivenUp).then(() => question));
    },
    ...result((text) => `then ${text}`),
    proof: /then found\.js/,
  }),
  'a recall of 10,000 words among 2,000 places': () => ({
    steps: [
      { calls: each(20, (at) => ['bash', { command: `seq -f 'lighthouse ${at} %0400g' 100` }]) },
      { calls: [['recall', { query: `lighthouse ${each(1e4, (at) => `w${at}`).join(' ')}` }]] },
    ],
    ...result((text) => `excerpts ${count(text, /^\[id /gm)}. ${text.slice(0, 300)}`),
    proof: /excerpts 8\./,
  }),

  'a ! command in the transcript': () =>
    served(
      async (ask, client) => {
        await ask('session/shell', { command: 'yes @@@@@@@@@@@@@@@@@@@ | head -c 10000000' });
        return (await client.event('call_end')).display.text.length;
      },
      { proof: /^\[(79|80)\d\d,/ },
    ),
  "an editor's diff of 100,000 lines": () => ({
    ...call('write', { path: 'a', content: fill(2e5, '~\n') }),
    async drive(world) {
      const editor = await openEditor(world, { args: ['--permission-mode', 'ask'] });
      await editor.open();
      editor.picks.push(({ options }) => options[0].optionId);
      await editor.prompt('Go');
      const [asked, ended] = [editor.asked[0].toolCall, editor.calls()[0]].map(({ content }) =>
        count(JSON.stringify(content), /~/g),
      );
      return `asked ${asked}, ended ${ended}.`;
    },
    proof: /asked (9\d{3}|10000), ended (9\d|100)\./,
  }),
});

test('a record of 2 million characters for another agent', async () => {
  const steps = [
    { calls: [['bash', { command: "head -c 40000 /dev/zero | tr '\\0' '~'" }]] },
    { text: fill(2e6, 'Some words.\n') },
  ];
  const env = { NODE_OPTIONS: '--max-old-space-size=512' };
  const world = await withAgent([[]], { steps, env, config: '[models.test-model]\ncontext_window = 10000000' });
  await world.run(EXEC);
  expect((await world.exec('-c', 'Go on')).code).toBe(0);
  const [prompt] = world.prompts();
  expect(prompt.length).toBeGreaterThan(190_000);
  expect(prompt.length).toBeLessThan(201_000);
  expect(count(prompt, /~/g)).toBeGreaterThan(1400);
  expect(count(prompt, /~/g)).toBeLessThan(1502);
});
