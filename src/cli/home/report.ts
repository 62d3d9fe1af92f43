// What `oxbow home` prints.
import { plural, shellWord } from '../../core/text.ts';
import { tildePath } from '../../system/paths.ts';
import { labelOf } from './arrival.ts';
import type { Workspace } from './manifest.ts';
import type { Mover, Outcome, Result } from './mover.ts';

const MAX_NAMED = 20;
const NOUNS: [pattern: RegExp, noun: string, nouns?: string][] = [
  [/^IDENTITY/, 'identity'],
  [/memories\.md$/, 'file of memories', 'files of memories'],
  [/^skills\//, 'skill'],
  [/^services\/(?!\.|repository\.json)/, 'service'],
  [/^artifacts\//, 'artifact'],
  [/^sessions\//, 'session'],
  [/^setting /, 'setting'],
  [/^/, 'other file'],
];

export function counted(results: Result[]): string {
  const kinds = results.map(({ name }) => NOUNS.find(([pattern]) => pattern.test(name)));
  return NOUNS.flatMap((kind) => {
    const count = kinds.filter((each) => each === kind).length;
    return count > 0 ? plural(count, kind[1], kind[2]) : [];
  }).join(', ');
}

export function section(title: string, lines: string[]): string[] {
  const unique = [...new Set(lines)];
  const more = unique.length > MAX_NAMED ? [`and ${unique.length - MAX_NAMED} more, which --json lists`] : [];
  return lines.length > 0 ? ['', title, ...[...unique.slice(0, MAX_NAMED), ...more].map((line) => `  ${line}`)] : [];
}

export const named = (results: Result[], outcome: Outcome): string[] =>
  results.flatMap((each) => (each.outcome === outcome ? [each.name, each.why].filter(Boolean).join(': ') : []));

export const waitsFor = (held: string[], waiting: Workspace[]): string[] => [
  ...section('Held, since it can run code. To review it: oxbow home enable NAME', held.map(shellWord)),
  ...section('Projects that are not found here. In the folder of each: oxbow home link OLD', waiting.map(labelOf)),
];

export function accountOf({ results, replacedFolder }: Mover): string[] {
  const totals = Object.entries({ added: 'Added', updated: 'Updated', same: 'There already' }).flatMap(
    ([outcome, title]) => {
      const count = counted(results.filter((each) => each.outcome === outcome));
      return count ? `${title}: ${count}.` : [];
    },
  );
  const explained = results.filter(({ why }) => why);
  return [
    ...totals,
    ...section('Among them:', [...named(explained, 'added'), ...named(explained, 'updated')]),
    ...section('Not copied, since another version is there. --overwrite replaces it:', named(results, 'kept')),
    ...section(`Replaced. The old versions are in ${tildePath(replacedFolder)}:`, named(results, 'replaced')),
    ...section('Left behind:', named(results, 'left')),
    ...section('Failed:', named(results, 'failed')),
  ];
}
