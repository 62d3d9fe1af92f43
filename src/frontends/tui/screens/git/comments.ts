import { fenced } from '../../../../core/fences.ts';
import type { ChangedFile } from '../../../../core/git-service.ts';
import type { DiffLine } from '../../view/diff-rows.ts';

export interface Comment {
  file: ChangedFile;
  /** The lines that it is about, as they were when it was written. It stands under the last. */
  lines: DiffLine[];
  text: string;
}

const MAX_QUOTED_LINES = 60;

const numberOf = ({ sign, before, after }: DiffLine): number => (sign === '-' ? before : after);

/** Staging moves a change to another area, and its comments go with it. */
const isOn = (comment: Comment, file: ChangedFile): boolean =>
  comment.file.path === file.path && comment.file.source === file.source;

export function placeOf({ file, lines }: Pick<Comment, 'file' | 'lines'>): string {
  const kept = lines.filter(({ sign }) => sign !== '-');
  const numbers = (kept.length > 0 ? kept : lines).map(numberOf);
  const range = numbers.length > 1 ? `${numbers[0]}-${numbers.at(-1)}` : numbers[0];
  return range === undefined ? file.path : `${file.path}:${range}`;
}

function entryOf(comment: Comment, index: number): string {
  const { file, lines, text } = comment;
  const remarks = [
    lines.length > 0 && lines.every(({ sign }) => sign === '-') && 'removed; numbered as in the old version',
    file.area === 'commit' && `in commit ${file.source?.slice(0, 10)}`,
    file.area === 'staged' && 'as staged',
  ].filter(Boolean);
  const quoted = lines.slice(0, MAX_QUOTED_LINES).map((line) => line.sign + line.text);
  if (lines.length > MAX_QUOTED_LINES) quoted.push('…');
  const code = quoted.join('\n');
  const head = `${index + 1}. ${placeOf(comment)}${remarks.length > 0 ? ` (${remarks.join(', ')})` : ''}`;
  return [head, ...(code ? [fenced(code, 'diff')] : []), text].join('\n');
}

/** What the user has written on lines and not yet sent. */
export class Comments {
  all: Comment[] = [];

  on(file: ChangedFile): Comment[] {
    return this.all.filter((comment) => isOn(comment, file));
  }

  /** The comments that stand under each of `lines`. Those on the whole file, or on a line that is gone, are at -1. */
  placed(file: ChangedFile, lines: DiffLine[]): Map<number, Comment[]> {
    const places = new Map<number, Comment[]>();
    for (const comment of this.on(file)) {
      const last = comment.lines.at(-1);
      let [place, distance] = [-1, Number.POSITIVE_INFINITY];
      for (const [at, line] of lines.entries()) {
        if (!last || line.text !== last.text || line.sign !== last.sign) continue;
        const away = Math.abs(numberOf(line) - numberOf(last));
        if (away < distance) [place, distance] = [at, away];
      }
      places.set(place, [...(places.get(place) ?? []), comment]);
    }
    return places;
  }

  /** A comment with no text is deleted. */
  save(comment: Comment, text: string): void {
    comment.text = text.trim();
    this.all = [...new Set([...this.all, comment])].filter((each) => each.text);
  }

  message(): string {
    return ['Please address my review comments.', ...this.all.map(entryOf)].join('\n\n');
  }
}
