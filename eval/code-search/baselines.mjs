// What ripgrep alone can do with a question. Each gets the tool's own stemmed words, and gives files, the best first.
import { spawnSync } from 'node:child_process';
import { rgPath } from '@vscode/ripgrep';

/** By file: how many lines match. */
function count(folder, pattern, ...options) {
  const args = [
    '--no-config',
    '--hidden',
    '--no-require-git',
    '--max-filesize=1000000',
    '--count',
    '--null',
    ...options,
  ];
  const { stdout } = spawnSync(rgPath, [...args, '-e', pattern, '.'], {
    cwd: folder,
    encoding: 'utf8',
    maxBuffer: 1e8,
  });
  return [...stdout.matchAll(/^\.\/(.*)\0(\d+)$/gm)].map(([, file, lines]) => [file, Number(lines)]);
}

const best = (scores) => [...scores].sort((a, b) => b[1] - a[1] || a[0].localeCompare(b[0])).map(([file]) => file);

/** One search for any of the words. The files with the most matching lines come first. */
function anyWord(folder, { terms }) {
  return best(count(folder, terms.join('|'), '-i'));
}

/**
 * A search for each name as it is spelled and for each word, without build output, tests and docs. The files with the
 * names come first, then those with the most and rarest words, then those with the most lines.
 */
function eachWord(folder, { terms, identifiers }) {
  const skipped = ['dist', 'build', 'test', 'tests', '__tests__', 'docs', '*.map', '*.min.js', '*.md', '*.po'];
  const globs = skipped.map((glob) => `--glob=!${glob}`);
  const total = count(folder, '^', '--max-count=1', ...globs).length;
  const scores = new Map();
  for (const [word, ...options] of [...identifiers.map((name) => [name, '-w']), ...terms.map((term) => [term, '-i'])]) {
    const files = count(folder, word, ...options, ...globs);
    const worth = Math.log(1 + total / files.length) * (options[0] === '-w' ? 100 : 1);
    for (const [file, lines] of files) scores.set(file, (scores.get(file) ?? 0) + worth * (1 + Math.log(lines) / 100));
  }
  return best(scores);
}

export const baselines = { 'ripgrep, any word': anyWord, 'ripgrep, each word': eachWord };
