import fs from 'node:fs';
import path from 'node:path';

/** Packages that ship as data files, which the bundler never sees. */
const DATA_PACKAGES = ['node_modules/@shikijs/langs', 'node_modules/@shikijs/engine-oniguruma'];

function noticeOf(folder) {
  const manifest = JSON.parse(fs.readFileSync(path.join(folder, 'package.json'), 'utf8'));
  const texts = fs
    .readdirSync(folder)
    .filter((name) => /^(licen[cs]e|notice|copying)/i.test(name))
    .map((name) => fs.readFileSync(path.join(folder, name), 'utf8').trim());
  if (texts.length === 0 && !manifest.license) throw new Error(`${folder} states no licence`);
  const author = manifest.author?.name ?? manifest.author ?? 'its authors';
  const text = texts.join('\n\n') || `By ${author}, under the ${manifest.license} licence.`;
  return `${manifest.name} ${manifest.version} (${manifest.license})\n\n${text}\n`;
}

/** Writes the licence of every package whose code is in the bundle. */
export function writeNotices(dist, metafiles) {
  const inputs = metafiles
    .flatMap(({ outputs }) => Object.values(outputs))
    .flatMap((output) => Object.keys(output.inputs));
  const folders = inputs.flatMap((input) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? []);
  const notices = [...new Set([...folders, ...DATA_PACKAGES].map(noticeOf))].sort();
  const heading = 'Oxbow bundles the following packages, each under its own licence.\n';
  fs.writeFileSync(path.join(dist, 'THIRD-PARTY-NOTICES.txt'), [heading, ...notices].join(`\n${'-'.repeat(80)}\n\n`));
}
