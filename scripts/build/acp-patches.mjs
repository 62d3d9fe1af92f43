// tests/build/acp-patches.test.ts compares the patched schemas with the originals.
const DECLARATION = /^export const (z\w+) =\s([\s\S]*);\s*$/;

const HELPERS = `
const once = (make, made) => () => (made ??= make());
const standIn = (made) => new Proxy({}, { get: (_, key) => made()[key] });
`;

function deferred(statement) {
  const [, name, expression] = DECLARATION.exec(statement) ?? [];
  if (!name) throw new Error(`this is no schema: ${statement.slice(0, 80)}`);
  return `const $${name} = once(() => ${expression.replace(/\bz[A-Z]\w*\b/g, '$$$&()')});
export const ${name} = /* @__PURE__ */ standIn($${name});`;
}

export const acpPatches = [
  {
    // Building all of them is half of the time until `initialize` is answered.
    name: 'ACP SDK: a schema is built when it is first used',
    file: '@agentclientprotocol/sdk/dist/v1/schema/zod.gen.js',
    apply(source) {
      const [imports, ...schemas] = source.replace(/^\s*(\/\*\*[\s\S]*?\*\/|\/\/.*)/gm, '').split(/^(?=export )/m);
      return [imports, HELPERS, ...schemas.map(deferred)].join('\n');
    },
  },
];
