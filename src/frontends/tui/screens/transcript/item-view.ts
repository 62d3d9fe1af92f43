// One item of the log, with nothing left out.
import { describeReduction } from '../../../../core/context-use.ts';
import { type DiffDisplay, type Display, isAbridged } from '../../../../core/display.ts';
import type { JsonObject } from '../../../../core/json.ts';
import type { SessionEvent } from '../../../../core/session.ts';
import type { TranscriptItem } from '../../../../core/transcript-service.ts';
import { MarkdownPage } from '../../markdown/page.ts';
import { hangLines, printable, widthOf } from '../../terminal/layout.ts';
import { unstyled } from '../../terminal/matches.ts';
import { theme } from '../../terminal/theme.ts';
import { attachmentRows } from '../../view/attachments.ts';
import { finishedCallRow } from '../../view/calls.ts';
import { turnChangesRows } from '../../view/changes.ts';
import { outputRows, underIndent } from '../../view/code-rows.ts';
import { type DiffColouring, DiffRows } from '../../view/diff-rows.ts';
import { displayRows, indented } from '../../view/displays.ts';
import { noticeRows, userRows } from '../../view/messages.ts';

type CallEnd = Extract<SessionEvent, { type: 'call_end' }>;

/** Rows that stand apart from those before them. */
export const block = (rows: string[]): string[] => (rows.length > 0 ? ['', ...rows] : []);

/** `rows` are Markdown, two cells narrower than the page. */
export const thoughtRows = (rows: string[]): string[] =>
  rows.map((row, at) => row && theme.thought(`${at === 0 ? '∴' : ' '} ${unstyled(row)}`));

/** The arguments that the call's own row has no room for, such as a script. */
function argumentRows(args: JsonObject, width: number): string[] {
  return Object.entries(args).flatMap(([name, value]) => {
    if (typeof value !== 'string' || (!value.includes('\n') && widthOf(value) <= width >> 1)) return [];
    const lines = printable(value.trimEnd()).split('\n');
    return [theme.faint(`${printable(name)}:`), ...indented(lines.flatMap((line) => underIndent(line, width - 2)))];
  });
}

export class ItemView {
  #drawn?: { width: number; rows: string[] };
  readonly #pages = new Map<string, MarkdownPage>();
  readonly #diffs = new Map<DiffDisplay, DiffRows>();
  readonly #colouring: DiffColouring;

  constructor(
    private readonly events: TranscriptItem,
    { highlighter, onColoured }: DiffColouring,
  ) {
    this.#colouring = {
      highlighter,
      onColoured: () => {
        this.#drawn = undefined;
        onColoured?.();
      },
    };
  }

  get isEmpty(): boolean {
    return this.events.length === 0;
  }

  rows(width: number): string[] {
    if (this.#drawn?.width !== width)
      this.#drawn = { width, rows: this.events.flatMap((event) => this.#rowsOf(event, width)) };
    return this.#drawn.rows;
  }

  #rowsOf(event: SessionEvent, width: number): string[] {
    switch (event.type) {
      case 'user':
        return block(userRows(event.text, width));
      case 'attached':
        return [
          ...attachmentRows(event, width),
          ...(event.outcome === 'ok' ? indented(outputRows(event.text, width - 2)) : []),
        ];
      case 'thinking':
        return block(thoughtRows(new MarkdownPage().rows(event.text, width - 2, true)));
      case 'text':
        return block(this.#displayRows({ kind: 'markdown', text: event.text }, width));
      case 'call_end':
        return block(this.#callRows(event, width));
      case 'call_output':
        return event.text ? indented(outputRows(event.text.replace(/\n$/, ''), width - 2)) : [];
      case 'display':
        return block(indented(this.#displayRows(event.display, width - 2)));
      case 'reduced': {
        const text = describeReduction(event);
        return text ? block(noticeRows('info', text, width)) : [];
      }
      case 'turn_end':
        return [
          ...(event.error ? block(noticeRows('error', event.error, width)) : []),
          ...(event.outcome === 'cancelled' ? block(noticeRows('info', 'Interrupted.', width)) : []),
          ...(event.changes ? block(turnChangesRows(event.changes, width)) : []),
        ];
      default:
        return [];
    }
  }

  #callRows(call: CallEnd, width: number): string[] {
    const { text, subject, outcome } = call;
    // An excerpt gives way to the whole.
    const display = call.display?.kind === 'output' ? undefined : call.display;
    const isShownWhole = display && !isAbridged(display);
    const heading = finishedCallRow(call, width);
    const args = this.events.find((event) => event.type === 'call_start')?.args ?? {};
    const unseen = Object.fromEntries(Object.entries(args).filter(([, value]) => !heading.includes(String(value))));
    const details = isShownWhole ? [] : argumentRows(unseen, width - 2);
    const isCut = details.length === 0 && !heading.includes(printable(subject));
    return [
      heading,
      ...(isCut ? hangLines('  ', printable(subject), width) : indented(details)),
      ...(display ? indented(this.#displayRows(display, width - 2)) : []),
      ...(text && display?.kind !== 'todos'
        ? indented(outputRows(text.trimEnd(), width - 2, outcome === 'error'))
        : []),
    ];
  }

  #displayRows(display: Display, width: number): string[] {
    if (display.kind === 'markdown') {
      const page = this.#pages.get(display.text) ?? new MarkdownPage(this.#colouring);
      this.#pages.set(display.text, page);
      return page.rows(display.text, width, true);
    }
    return displayRows(display, width, (diff, room) => {
      const rows = this.#diffs.get(diff) ?? new DiffRows(diff, this.#colouring);
      this.#diffs.set(diff, rows);
      return rows.all(room);
    });
  }
}
