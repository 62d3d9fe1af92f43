import { oneLine, plural } from '../../../core/text.ts';
import { printable, truncate, widthOf } from '../terminal/layout.ts';

const MAX_PLAIN_LINES = 10;
const MAX_PLAIN_CHARS = 1000;
const OPENING_CHARS = 20;
/** So many pastes of earlier messages fold again when those come back. */
const REMEMBERED = 5;
/** The last private-use characters. */
const FIRST_MARK = 0x10f000;
const MARK_COUNT = 0xffe;
export const FOLD_MARKS = /[\u{10f000}-\u{10fffd}]/gu;

function countBreaks(text: string): number {
  let count = 0;
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) count++;
  return count;
}

export const holdsMark = (text: string): boolean => text.search(FOLD_MARKS) >= 0;

/** A text that holds a mark of its own is folded too, where the mark cannot be taken for one. */
export const needsFolding = (text: string): boolean =>
  text.length > MAX_PLAIN_CHARS || countBreaks(text.trimEnd()) >= MAX_PLAIN_LINES || holdsMark(text);

/** Long pastes. In the draft each is one character, a mark, so it is moved over, killed and undone like any other. */
export class Folds {
  /** By mark, oldest first. */
  readonly #pastes = new Map<string, { text: string; breaks: number; label: string }>();
  #count = 0;

  /** Returns its mark. */
  add(text: string): string {
    const mark = String.fromCodePoint(FIRST_MARK + (this.#count++ % MARK_COUNT));
    this.#pastes.delete(mark);
    this.extend(mark, text);
    return mark;
  }

  extend(mark: string, more: string): void {
    const before = this.#pastes.get(mark);
    const text = (before?.text ?? '') + more;
    const breaks = (before?.breaks ?? 0) + countBreaks(more);
    const lines = breaks + (more.endsWith('\n') ? 0 : 1);
    const size = lines > 1 ? plural(lines, 'line') : plural(text.length, 'character');
    const opening = before
      ? before.label.slice(before.label.indexOf(':'))
      : `: ${printable(oneLine(more, OPENING_CHARS))}`;
    this.#pastes.set(mark, { text, breaks, label: `Pasted ${size}${opening}` });
  }

  textOf(mark: string): string | undefined {
    return this.#pastes.get(mark)?.text;
  }

  /** What stands for it on screen, in at most `width` cells. */
  labelOf(mark: string, width: number): string | undefined {
    const label = this.#pastes.get(mark)?.label;
    return label && `[${truncate(label, width - 2)}]`;
  }

  cellsOf(mark: string, width: number): number | undefined {
    const label = mark.length === 2 ? this.labelOf(mark, width) : undefined;
    return label === undefined ? undefined : widthOf(label);
  }

  expand(draft: string): string {
    return draft.replace(FOLD_MARKS, (mark) => this.textOf(mark) ?? mark);
  }

  /** Folds the known pastes that stand in `text` unchanged. Sending may have trimmed one. */
  refold(text: string): string {
    if (holdsMark(text)) return this.add(text);
    let folded = text;
    for (const [mark, paste] of [...this.#pastes].sort((a, b) => b[1].text.length - a[1].text.length)) {
      const trimmed = paste.text.trimEnd();
      if (!trimmed || !text.includes(trimmed)) continue;
      folded = folded.replaceAll(paste.text, mark);
      if (folded.endsWith(trimmed)) folded = folded.slice(0, -trimmed.length) + mark;
    }
    return folded;
  }

  /** Forgets the older ones, unless one of `texts` holds their mark. */
  prune(texts: readonly string[]): void {
    for (const mark of [...this.#pastes.keys()].slice(0, -REMEMBERED)) {
      if (!texts.some((text) => text.includes(mark))) this.#pastes.delete(mark);
    }
  }
}
