import { expect, test } from 'vitest';
import { workspace } from './workspace.ts';

const SECRETS = 'HOST=localhost\nTOKEN=hunter2\nPORT=80\n';

test.each(['.env', 'denied.yml'])('an edit of %s quotes none of its lines, whether or not it matches', async (name) => {
  const edits = [SECRETS, SECRETS.replace('HOST=localhost', 'HOST=localhorst')].map(async (content) => {
    const { prepare, run, at } = workspace({ [name]: content }, (file) => file.endsWith('denied.yml'));
    const call = await prepare('edit', { path: name, old_text: 'HOST=localhost', new_text: 'HOST=db' });
    expect(call.effects).toEqual(['write', 'read'].map((kind) => ({ kind, path: at(name) })));
    return { preview: call.preview, output: await run(call) };
  });
  const [hit, miss] = await Promise.all(edits);
  expect(hit.preview).toEqual(miss.preview);
  expect(hit.preview.text).toContain('HOST=db');
  expect([hit.output.isError, miss.output.isError]).toEqual([undefined, true]);
  expect(JSON.stringify([hit, miss])).not.toMatch(/hunter2|localhorst/);
});

test('a move that would bring a hidden file into view counts as reading it', async () => {
  const hides = (file) => file.endsWith('/.env') || file.endsWith('/config/prod/db.yml');
  const { prepare, at } = workspace({ '.env': SECRETS, 'config/.env': SECRETS, 'config/prod/db.yml': SECRETS }, hides);
  const reads = async (from, to) =>
    (await prepare('move', { from, to })).effects.flatMap(({ kind, path }) => (kind === 'read' ? path : []));
  expect(await reads('.env', 'notes.txt')).toEqual([at('.env')]);
  expect(await reads('.env', 'app/')).toEqual([]);
  expect(await reads('config', 'other')).toEqual([at('config/prod/db.yml')]);
});
