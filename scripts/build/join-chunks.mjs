// esbuild makes a chunk for each set of `import()`s that share some code: over a hundred small ones before the first
// request, each with a file, a code cache and a getter for every export. Those that always load together are joined.
import fs from 'node:fs';
import path from 'node:path';
import { rolldown } from 'rolldown';

const TURN = [
  'cli/exec-command.ts',
  'agent/agent.ts',
  'cli/session/tool-features.ts',
  'cli/subagents/feature.ts',
  'providers/http-provider.ts',
  'providers/retry.ts',
];

/** What has been loaded, beside the main entry, by each moment that users wait for. */
const MOMENTS = {
  acp: ['cli/acp/command.ts'],
  settings: ['config/check.ts'],
  config: ['cli/config-command.ts', 'cli/options.ts'],
  serve: ['cli/serve/command.ts'],
  repl: ['cli/repl-command.ts'],
  turn: TURN,
  chat: [...TURN, 'providers/chat/provider.ts', 'providers/text-calls/provider.ts'],
};

/** For each chunk that some moment needs, the names of those moments. */
function momentsOf(outputs, main) {
  const chunkOf = (source) => {
    if (!fs.existsSync(`src/${source}`)) throw new Error(`MOMENTS names src/${source}, which is gone`);
    return Object.keys(outputs).filter((file) => outputs[file].entryPoint === `src/${source}`);
  };
  const moments = new Map();
  for (const [moment, sources] of Object.entries(MOMENTS)) {
    const loaded = new Set([main, ...sources.flatMap(chunkOf)]);
    for (const file of loaded) {
      moments.set(path.basename(file), [...(moments.get(path.basename(file)) ?? []), moment]);
      for (const { path: next, kind, external } of outputs[file].imports) {
        if (kind === 'import-statement' && !external) loaded.add(next);
      }
    }
  }
  return moments;
}

/** esbuild's interop would define a getter for each of React's exports, anew for each of Ink's thirty files. */
const withoutCopiesOfReact = (code) =>
  code.replaceAll('__toESM(require_react(), 1)', '{ __proto__: require_react(), default: require_react() }');

/** Takes esbuild's result for the entry `main`, and gives its chunks as `{ name, code }`, still ES modules. */
export async function joinChunks({ outputFiles, metafile: { outputs } }) {
  const sources = new Map(outputFiles.map((file) => [path.basename(file.path), file.text]));
  const main = Object.keys(outputs).find((file) => path.basename(file) === 'main.js');
  const moments = momentsOf(outputs, main);
  const bundle = await rolldown({
    input: { main: 'main.js' },
    platform: 'neutral',
    treeshake: false,
    checks: { eval: false },
    preserveEntrySignatures: 'allow-extension',
    plugins: [
      {
        name: 'chunks',
        resolveId: (id) => (sources.has(path.basename(id)) ? path.basename(id) : { id, external: true }),
        load: (id) => withoutCopiesOfReact(sources.get(id)),
      },
    ],
  });
  const { output } = await bundle.generate({
    format: 'esm',
    chunkFileNames: '[name].js',
    codeSplitting: {
      includeDependenciesRecursively: false,
      groups: [{ debugName: 'moments', name: (id) => moments.get(id)?.join('-') }],
    },
  });
  await bundle.close();
  return output.map(({ fileName, code }) => ({ name: fileName, code }));
}
