// Imports run downwards only, features and front ends never import their siblings, and there are no cycles.
import fs from 'node:fs';
import path from 'node:path';

const MAY_IMPORT = {
  core: [],
  system: ['core'],
  config: ['core', 'system'],
  providers: ['core', 'system'],
  policy: ['core', 'system'],
  history: ['core', 'system'],
  context: ['core', 'history'],
  agent: ['core', 'system', 'history', 'context'],
  features: ['core', 'system'],
  frontends: ['core'],
  cli: ['core', 'system', 'config', 'providers', 'policy', 'history', 'context', 'agent', 'features', 'frontends'],
};
const SEPARATE_CHILDREN = ['features', 'frontends'];

const source = process.argv[2] ?? 'src';
const files = fs
  .readdirSync(source, { recursive: true })
  .filter((file) => /\.tsx?$/.test(file))
  .map((file) => file.replaceAll('\\', '/'));

function importsOf(file) {
  const text = fs.readFileSync(path.join(source, file), 'utf8');
  const specifiers = [...text.matchAll(/(?:\bfrom|\bimport)\s*\(?\s*'(\.[^']+)'/g)].map((match) => match[1]);
  return specifiers.map((specifier) => path.posix.join(path.posix.dirname(file), specifier));
}

function isAllowed(file, target) {
  const [layer, part] = file.split('/');
  const [targetLayer, targetPart] = target.split('/');
  if (layer !== targetLayer) return MAY_IMPORT[layer]?.includes(targetLayer);
  return !SEPARATE_CHILDREN.includes(layer) || part === targetPart;
}

const graph = new Map(files.map((file) => [file, importsOf(file)]));
const problems = [];
for (const [file, targets] of graph) {
  for (const target of targets) if (!isAllowed(file, target)) problems.push(`${file} may not import ${target}`);
}

const done = new Set();
function visit(file, trail) {
  if (trail.includes(file)) problems.push(`cycle: ${[...trail.slice(trail.indexOf(file)), file].join(' -> ')}`);
  else if (!done.has(file)) {
    for (const target of graph.get(file) ?? []) visit(target, [...trail, file]);
    done.add(file);
  }
}
for (const file of files) visit(file, []);

for (const problem of problems) console.error(problem);
process.exitCode = problems.length > 0 ? 1 : 0;
