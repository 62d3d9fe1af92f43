import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { acpPatches } from '../../scripts/build/acp-patches.mjs';
import { tempFolder } from '../support/folders.ts';

test('the schemas that are built on demand describe and parse what the originals do', async () => {
  const [{ file, apply }] = acpPatches;
  const url = pathToFileURL(fs.realpathSync(path.join('node_modules', file)));
  const zod = pathToFileURL(fs.realpathSync('node_modules/zod/v4/index.js'));
  const source = apply(fs.readFileSync(url, 'utf8')).replace(
    /from "(.*)"/g,
    (_, name) => `from "${name === 'zod/v4' ? zod : new URL(name, url)}"`,
  );
  const copy = path.join(tempFolder(), 'patched.mjs');
  fs.writeFileSync(copy, source);
  const [original, patched] = await Promise.all([import(url.href), import(copy)]);

  const samples = [
    null,
    7,
    'text',
    {},
    { sessionId: 's', cwd: '/', mcpServers: [{}], prompt: [{ type: 'text', text: 'a' }] },
  ];
  const behaviourOf = (schema) => [
    schema.toJSONSchema({ io: 'input', unrepresentable: 'any' }),
    samples.map((sample) => schema.safeParse(sample)).map(({ data, error }) => [data, error?.message]),
  ];
  expect(Object.keys(patched).sort()).toEqual(Object.keys(original).sort());
  for (const name of Object.keys(original))
    expect(behaviourOf(patched[name]), name).toEqual(behaviourOf(original[name]));
});
