// Writes the types and the JSON Schema of `oxbow serve`'s protocol. The types are the source's own declarations,
// gathered in one file, and the schema is made of that file.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';

const require = createRequire(import.meta.url);
const generator = require.resolve('ts-json-schema-generator');
const SOURCE = 'src/frontends/rpc/protocol.ts';
const TYPES = 'protocol.d.ts';
const SCHEMA = 'protocol.schema.json';

/** `typescript` is the generator's own, which has a JavaScript API. */
function gatherDeclarations(ts) {
  const services = fs.readdirSync('src/core').filter((name) => /services?\.ts$/.test(name));
  const roots = [SOURCE, ...services.map((name) => `src/core/${name}`)];
  const program = ts.createProgram(roots, { noLib: true, types: [], module: ts.ModuleKind.Preserve });
  const checker = program.getTypeChecker();
  const exportsOf = (file) => checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(file)));
  const commentOf = (node) => node.jsDoc?.map((comment) => `${comment.getText()}\n`).join('') ?? '';
  const gathered = new Map();

  function gather(named) {
    const symbol = named.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(named) : named;
    const known = gathered.get(symbol.name);
    if (known && known.symbol !== symbol) throw new Error(`The protocol has two types named ${symbol.name}`);
    if (known || !symbol.declarations || symbol.flags & ts.SymbolFlags.TypeParameter) return;
    const texts = symbol.declarations.map((node) =>
      // The package has no module that would hold a value.
      ts.isVariableDeclaration(node)
        ? `${commentOf(node.parent.parent)}declare const ${symbol.name}: ${node.initializer.getText().replace(/ as const$/, '')};`
        : `${commentOf(node)}export ${node.getText().replace(/^export /, '')}`,
    );
    gathered.set(symbol.name, { symbol, texts });
    symbol.declarations.forEach(gatherNamedIn);
  }

  function gatherNamedIn(node) {
    const name = node.typeName ?? node.exprName ?? (ts.isExpressionWithTypeArguments(node) && node.expression);
    const symbol = name && checker.getSymbolAtLocation(name);
    if (symbol) gather(symbol);
    ts.forEachChild(node, gatherNamedIn);
  }

  function serviceMethod(service, { name, declarations: [node] }) {
    const { parameters, type } = ts.isMethodSignature(node) ? node : node.type;
    gatherNamedIn(node);
    const needed = parameters.filter((parameter) => !parameter.questionToken).length;
    // The generator takes no notice of the `?` after a name.
    const tag = needed < parameters.length ? `\n  /** @minItems ${needed} */\n  ` : '';
    const args = `${tag}args${needed > 0 ? '' : '?'}: [${parameters.map((parameter) => parameter.getText()).join(', ')}]`;
    const result = type.typeArguments[0].getText().replace(/^void$|\bundefined$/, 'null');
    return `${commentOf(node)}'${service}/${name}': { params: Addressed & { ${args} }; result: ${result} };`;
  }

  for (const symbol of exportsOf(SOURCE)) if (symbol.flags & ts.SymbolFlags.Type) gather(symbol);
  const all = checker.getDeclaredTypeOfSymbol(
    exportsOf('src/core/services.ts').find(({ name }) => name === 'Services'),
  );
  const methods = all.getProperties().flatMap((service) =>
    checker
      .getTypeOfSymbol(service)
      .getProperties()
      .map((method) => serviceMethod(service.name, method).replace(/^/gm, '  ')),
  );
  // The generator reads only one declaration of an interface.
  const { texts } = gathered.get('Methods');
  texts[0] = texts[0].replace(/}$/, () => `${methods.join('\n')}\n}`);
  const head = '// The protocol of `oxbow serve`. docs/serve.md describes it.\nexport {};';
  return `${[head, ...[...gathered.values()].flatMap(({ texts }) => texts)].join('\n\n')}\n`;
}

/** The generator would leave out the string. */
const stringOrTrue = {
  supportsType: (type) => type.getId() === '(string|true)',
  getDefinition: () => ({ anyOf: [{ type: 'string' }, { const: true }] }),
  getChildren: () => [],
};

function generate(folder) {
  const ts = createRequire(generator)('typescript');
  const { createFormatter, createParser, DEFAULT_CONFIG, SchemaGenerator } = require(generator);
  const file = path.resolve(folder, TYPES);
  fs.mkdirSync(folder, { recursive: true });
  fs.writeFileSync(file, gatherDeclarations(ts));
  const program = ts.createProgram([file], { lib: ['lib.es5.d.ts'], types: [], strict: true });
  // Objects stay open, so that a client may check a later release's messages against this schema.
  const config = { ...DEFAULT_CONFIG, additionalProperties: true, topRef: true };
  const formatter = createFormatter(config, (chain) => chain.addTypeFormatter(stringOrTrue));
  const maker = new SchemaGenerator(program, createParser(program, config), formatter, config);
  const [methods, notifications] = ['Methods', 'Notifications'].map((name) => maker.createSchema(name));
  return { $schema: methods.$schema, definitions: { ...methods.definitions, ...notifications.definitions } };
}

/** The two files, by name. Making them takes as long as the rest of a build, so those in `dist` are reused if they can be. */
export function protocolFiles(dist) {
  const hash = createHash('sha256').update(fs.readFileSync(new URL(import.meta.url)));
  for (const file of [SOURCE, ...fs.readdirSync('src/core').map((name) => `src/core/${name}`)])
    hash.update(fs.readFileSync(file));
  const $comment = `Generated from sources ${hash.digest('hex').slice(0, 16)}`;
  const read = (name) => fs.readFileSync(path.join(dist, name), 'utf8');
  const old = fs.existsSync(path.join(dist, SCHEMA)) ? read(SCHEMA) : '';
  const schema = old.includes($comment) ? old : `${JSON.stringify({ $comment, ...generate(dist) })}\n`;
  return new Map([
    [SCHEMA, schema],
    [TYPES, read(TYPES)],
  ]);
}
