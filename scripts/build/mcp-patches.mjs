// tests/real/mcp-conformance.test.ts holds the patched client to the protocol.
import { replace } from './patch-plugin.mjs';

const CLIENT = '@modelcontextprotocol/client/dist';

export const mcpPatches = [
  {
    // They are for grants that Oxbow does not use.
    name: 'MCP client: no signed tokens',
    file: `${CLIENT}/index.mjs`,
    apply: (source) => replace(source, 'import("jose")', 'Promise.reject(new Error("not bundled"))'),
  },
  {
    // It is for output schemas, and Oxbow gives the client none.
    name: 'MCP client: no JSON Schema validator',
    file: `${CLIENT}/shimsNode.mjs`,
    apply: (source) =>
      replace(source, /^import \{ n as AjvJsonSchemaValidator \}.*/gm, 'class AjvJsonSchemaValidator {}'),
  },
  {
    // Its use is an option that Oxbow never sets.
    name: 'MCP client: no OpenTelemetry',
    file: new RegExp(`^${CLIENT}/src-[\\w-]+\\.mjs$`),
    apply(source) {
      const [line, names] = /^import \{(.*)\} from "@opentelemetry\/api";/m.exec(source) ?? ['@opentelemetry/api'];
      return replace(source, line, `let ${names};`);
    },
  },
];

/** Gives the MCP and ACP libraries a zod of their own. A shared one would bring all that they use into every start. */
export const ownZodPlugin = {
  name: 'zod for the MCP client',
  setup(build) {
    build.onResolve({ filter: /^(zod\b|\.)/ }, async ({ path, importer, resolveDir, kind, pluginData }) => {
      const isForClient = path.startsWith('zod')
        ? /@(modelcontext|agentclient)protocol/.test(importer)
        : importer.endsWith('?mcp');
      if (!isForClient || pluginData) return undefined;
      const found = await build.resolve(path, { resolveDir, kind, pluginData: true });
      return { path: found.path, sideEffects: found.sideEffects, suffix: '?mcp' };
    });
  },
};
