import fs from 'node:fs';
import { expect, test } from 'vitest';
import { jsonLines } from '../support/cli.ts';
import { bash, recall, session } from './support.ts';

const firstId = (text) => /^\[id (\S+?)[ :\]]/.exec(text)?.[1];

test('a later process finds each kind of text by a few loose words, and pages it by its id', async () => {
  const { turn, results } = await session({ files: { 'a.txt': 'the heron sleeps\n' } });
  const [read, write, long] = await turn(
    'Deploy only to the staging cluster named kestrel.',
    { text: 'I chose exponential backoff for retrying.', calls: [['read', { path: 'a.txt' }]] },
    { calls: [['write', { path: 'b.ts', content: 'a\nconst maxUploadSize = 7;\n' }]] },
    { calls: [bash('seq 50000; echo bGlzdGVuaW5nIG9uIHBvcnQgODQ0Mwo= | base64 -d; seq 50000')] },
  );
  expect(long.text).not.toContain('port 8443');
  const found = await results(
    ...['which clusters for deploying?', 'retries backoff', 'HERON', 'upload size', 'what port does it listen on'].map(
      recall,
    ),
  );
  expect(found.map(firstId)).toEqual(['user-1', 'reply-1', read.id, `args-${write.id}`, long.id]);
  expect(found[4]).toContain('\nlistening on port 8443\n');
  const offset = Number(/offset (\d+)/.exec(found[4])[1]);
  const pages = await results(['read_output', { id: 'user-1' }], ['read_output', { id: long.id, offset }]);
  expect(pages[0]).toBe('Deploy only to the staging cluster named kestrel.');
  expect(pages[1].slice(0, 600)).toContain('\nlistening on port 8443\n');
});

test('rare words close together outrank common ones, and a word counts only from its start', async () => {
  const files = {
    'far.txt': `socket\n${'import report\n'.repeat(100)}timeout\n`,
    'near.txt': 'the socketTimeout is 9\n',
    'many.txt': 'timeout timeout\n'.repeat(100),
    'zh.txt': '数据库连接超时了\n',
  };
  const { turn, results } = await session({ files });
  const [, near, , zh] = await turn('Read.', { calls: Object.keys(files).map((path) => ['read', { path }]) });
  const found = await results(...['socket timeouts', '连接超时', 'port', '(*)'].map(recall));
  expect(found.slice(0, 2).map(firstId)).toEqual([near.id, zh.id]);
  expect(found.slice(2)).toEqual([expect.stringContaining('Nothing in'), expect.stringContaining('no word')]);
});

test('it finds neither its own calls and results, which can still be paged, nor one text twice', async () => {
  const { turn, results } = await session({ files: { 'a.txt': 'one heron\n', 'b.txt': 'one heron\n' } });
  await turn('Read.', { calls: ['a.txt', 'b.txt'].map((path) => ['read', { path }]) });
  const [first] = await turn('Search.', { calls: [recall('heron ibis')] });
  const [page, again, none] = await results(['read_output', { id: first.id }], recall('heron'), recall('ibis'));
  expect(first.text.match(/\[id /g)).toHaveLength(1);
  expect([page, again]).toEqual([first.text, first.text]);
  expect(none).toContain('Nothing in');
});

test('it does not find what a rewind has discarded', async () => {
  const { turn, results, file } = await session();
  await turn('Keep the heron.');
  const [gone] = await turn('Drop the ibis.', { calls: [bash('echo ibis; seq 50000')] });
  const last = jsonLines(fs.readFileSync(file(), 'utf8')).findLast((entry) => entry.turn);
  fs.appendFileSync(file(), `${JSON.stringify({ type: 'rewind', id: 'r', turn: last.turn })}\n`);
  expect(await results(recall('heron'), recall('ibis'), ['read_output', { id: gone.id }])).toEqual([
    expect.stringContaining('Keep the heron.'),
    expect.stringContaining('Nothing in'),
    expect.stringContaining('Nothing has the id'),
  ]);
});

test('after compactions in a 2k window, listed tools alone reach what was dropped, in small results', async () => {
  const { turn, results, model } = await session({ window: 2048, files: { 'a.txt': 'The vault code is 4711.\n' } });
  const filler = Array.from({ length: 25 }, (_, at) => ({
    text: `Step ${at}. ${'Some more words. '.repeat(15)}`,
    calls: [bash(`seq ${at} 60`)],
  }));
  const ends = await turn('Work.', { calls: [['read', { path: 'a.txt' }]] }, ...filler);
  const { raw, body } = model.requests.at(-1);
  expect([raw.includes('<summary>'), raw.includes('4711')]).toEqual([true, false]);
  expect(body.tools.at(-1).function).toMatchObject({
    name: 'tool',
    description: expect.stringContaining('recall, read_output'),
  });
  const through = (name, args) => ['tool', { name, args }];
  const found = await results(
    through('recall', { query: 'code for the vault' }),
    through('read_output', { id: ends[0].id }),
    through('recall', { query: 'walrus' }),
    through('recall', { query: 'more words' }),
  );
  expect(found.slice(0, 2)).toEqual([expect.stringContaining('4711'), ends[0].text]);
  expect(firstId(found[2])).toMatch(/^summary-\d+$/);
  expect(found[3].length).toBeLessThan(1000);
});

test('instructions that were cut are found and paged, nested ones after a resume too, and the user is told', async () => {
  const rules = (last) => `${'Keep each change small.\n'.repeat(500)}${last}`;
  const files = {
    'AGENTS.md': rules('Releases go out on Thursdays.'),
    'web/AGENTS.md': rules('Buttons are teal.'),
    'web/a': 'a',
  };
  const { turn, results, model } = await session({ window: 4096, files });
  const ends = await turn('Look.', { calls: [['read', { path: 'web/a' }]] });
  expect(
    ends.events.filter(({ type }) => type === 'notice').map(({ text }) => /window: (\S+)\./.exec(text)?.[1]),
  ).toEqual(['AGENTS.md', 'web/AGENTS.md']);
  expect(model.requests.at(-1).raw).not.toMatch(/Thursdays|teal/);
  expect(ends[0].text).toMatch(/small\.\n\[Cut\. recall .*"web\/AGENTS.md"/);
  const found = await results(recall('release day'), recall('button colour'), [
    'read_output',
    { id: 'web/AGENTS.md', offset: -17 },
  ]);
  expect(found).toEqual([
    expect.stringMatching(/^\[id AGENTS.md .*Thursdays/s),
    expect.stringMatching(/^\[id web.AGENTS.md .*teal/s),
    'Buttons are teal.',
  ]);
});

test('a place that an excerpt shows already gets no second one', async () => {
  const { turn, results } = await session();
  await turn(`The heron sleeps. ${'It is a long and quiet day by the water. '.repeat(7)}The heron wakes.`);
  const [found] = await results(recall('heron'));
  expect([found.match(/\[id /g).length, found]).toEqual([1, expect.stringMatching(/sleeps.*wakes/)]);
});
