import { expect, test } from 'vitest';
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
