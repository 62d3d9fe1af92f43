// Rewrites the generated tables of docs/configuration.md from the schema and config/providers.json.
// With --check it changes nothing, and fails when they are out of date.
import fs from 'node:fs';
import { fileURLToPath } from 'node:url';
import * as esbuild from 'esbuild';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
const PAGE = 'docs/configuration.md';

const contents = `
  import * as z from 'zod/mini';
  import { configSchema } from './src/config/schema.ts';
  export { DEFAULTS } from './src/config/layers.ts';
  export const schema = z.toJSONSchema(configSchema);`;
const built = await esbuild.build({
  stdin: { contents, resolveDir: '.' },
  bundle: true,
  platform: 'node',
  format: 'esm',
  write: false,
});
const { schema, DEFAULTS } = await import(`data:text/javascript,${encodeURIComponent(built.outputFiles[0].text)}`);

const code = (text) => `\`${text}\``;
const TYPE_NAMES = {
  string: 'text',
  integer: 'whole number',
  number: 'number',
  array: 'list of text',
  object: 'table',
  boolean: 'true or false',
};

/** With aligned columns, as Biome formats a table. */
function table([heading, ...rows]) {
  const widths = heading.map((title, at) => Math.max(title.length, ...rows.map((row) => row[at].length)));
  const line = (cells) => `| ${cells.map((cell, at) => cell.padEnd(widths[at])).join(' | ')} |\n`;
  return [heading, widths.map((width) => '-'.repeat(width)), ...rows].map(line).join('');
}

function keyRows({ properties }, prefix, defaults = {}) {
  return Object.entries(properties).flatMap(([name, node]) => {
    const key = prefix + name;
    if (!node.description && node.properties) return keyRows(node, `${key}.`, defaults[name]);
    if (!node.description) return keyRows(node.additionalProperties, `${key}.NAME.`);
    const type = node.enum?.map(code).join(', ') ?? TYPE_NAMES[node.type];
    return [[code(key), type, name in defaults ? code(JSON.stringify(defaults[name])) : '', node.description]];
  });
}

const providers = Object.entries(JSON.parse(fs.readFileSync('config/providers.json', 'utf8')));
const tables = {
  keys: table([['Key', 'Value', 'Default', 'Meaning'], ...keyRows(schema, '', DEFAULTS)]),
  providers: table([
    ['Provider', 'Key variables', 'URL', 'Default model'],
    ...providers.map(([name, { bearer_env, api_key_env, other_key_envs = [], base_url, models }]) => [
      code(name),
      [bearer_env, api_key_env, ...other_key_envs].filter(Boolean).map(code).join(', ') || 'A sign-in',
      ...[base_url, Object.keys(models)[0]].map((text) => (text ? code(text) : 'Your own')),
    ]),
  ]),
};

const page = fs.readFileSync(PAGE, 'utf8').replaceAll('\r\n', '\n');
const current = page.replace(
  /(<!-- generated: (\w+) -->\n).*?(?=<!-- end -->)/gs,
  (_, mark, name) => mark + tables[name],
);
if (!process.argv.includes('--check')) fs.writeFileSync(PAGE, current);
else if (current !== page) {
  console.error(`${PAGE} is out of date. Run: node scripts/config-reference.mjs`);
  process.exitCode = 1;
}
