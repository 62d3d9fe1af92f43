import { describeReduction } from '../../../core/context-use.ts';
import type { Display } from '../../../core/display.ts';
import type { NoticeLevel } from '../../../core/question.ts';
import type { SessionEvent } from '../../../core/session.ts';
import { formatDuration, oneLine } from '../../../core/text.ts';
import type { Highlighter } from '../markdown/highlighter.ts';
import type { MarkdownStream } from '../markdown/stream.ts';
import { hangLines, printable, truncate, wrap } from '../terminal/layout.ts';
import { hasColour, type Style, theme } from '../terminal/theme.ts';
import { callRow, finishedCallRow } from './calls.ts';
import { turnChangesRows } from './changes.ts';
import { displayRows, indented } from './displays.ts';
import type { Scrollback } from './scrollback.ts';

const THOUGHT_ROWS = 3;
const OUTPUT_ROWS = 5;
const KEPT_OUTPUT_CHARS = 2000;
const MAX_USER_LINES = 30;
const MAX_USER_CHARS = 4000;

const NOTICE_LOOKS: Record<NoticeLevel, [mark: string, style: Style]> = {
  info: ['·', theme.faint],
  warning: ['!', theme.warning],
  error: ['✗', theme.bad],
};

function needsMarkdown(event: SessionEvent): boolean {
  if (event.type === 'question') return event.question.body?.kind === 'markdown';
  return event.type === 'text' || ('display' in event && event.display?.kind === 'markdown');
}

/** The conversation: finished lines go to scrollback, and `liveRows` has what is still changing. */
export class Transcript {
  #markdown?: typeof import('../markdown/stream.ts');
  #highlighter?: Highlighter;
  #answer?: MarkdownStream;
  /** Text that arrived since the last frame. Tokens come faster than frames, and are parsed a frame at a time. */
  #unparsed = '';
  #thought?: { start: string; end: string; since: number };
  readonly #running = new Map<string, { name: string; subject: string; output: string; since: number }>();
  #isAmongCalls = false;
  /** An approval's preview that was too tall for the live region, and need not be printed again. */
  #previewed?: string;

  constructor(private readonly scrollback: Scrollback) {}

  /** A promise to wait for before `apply(event)`, when the event needs something that is not loaded yet. */
  prepare(event: SessionEvent): Promise<void> | undefined {
    return this.#markdown || !needsMarkdown(event) ? undefined : this.#loadMarkdown();
  }

  apply(event: SessionEvent): void {
    switch (event.type) {
      case 'user':
        this.#printUser(event.text);
        break;
      case 'thinking':
        this.#think(event.text);
        break;
      case 'text':
        this.#say(event.text);
        break;
      case 'step_end':
        this.#endReply();
        break;
      case 'retry':
        if (this.#answer) this.notice('warning', 'The reply broke off, and starts again.');
        this.#thought = undefined;
        break;
      case 'retract':
        this.#answer = this.#thought = undefined;
        this.#unparsed = '';
        break;
      case 'call_start':
        this.#running.set(event.id, { ...event, output: '', since: Date.now() });
        break;
      case 'call_output': {
        const call = this.#running.get(event.id);
        if (call) call.output = (call.output + event.text).slice(-KEPT_OUTPUT_CHARS);
        break;
      }
      case 'call_end':
        this.#printCall(event);
        break;
      case 'notice':
        this.notice(event.level, event.text);
        break;
      case 'reduced': {
        const text = describeReduction(event);
        if (text) this.notice('info', text);
        break;
      }
      case 'display':
        this.#startBlock();
        this.#printDisplay(event.display);
        break;
      case 'turn_end':
        if (event.error) this.notice('error', event.error);
        else if (event.outcome === 'cancelled') this.notice('info', 'Interrupted.');
        if (event.changes) this.printBlock(turnChangesRows(event.changes, this.scrollback.width));
        break;
    }
  }

  printBlock(rows: string[]): void {
    this.#endReply();
    this.#startBlock();
    this.scrollback.print(rows);
  }

  /** Heads what a command prints. In mid-reply it is left out, so as not to split the reply. */
  printCommand(line: string): void {
    if (!this.#answer && !this.#thought)
      this.printBlock([theme.faint(truncate(`❯ ${printable(oneLine(line, 500))}`, this.scrollback.width))]);
  }

  notice(level: NoticeLevel, text: string): void {
    const [mark, style] = NOTICE_LOOKS[level];
    this.printBlock(hangLines(`${style(mark)} `, printable(text), this.scrollback.width, style));
  }

  /** Prints the body of a question under its title. */
  printPreview(title: string, body: Display): void {
    this.printBlock([truncate(`${theme.warning('?')} ${theme.strong(printable(title))}`, this.scrollback.width)]);
    this.#printDisplay(body);
    this.#previewed = body.kind;
  }

  rowsOf(display: Display, width: number): string[] {
    return display.kind === 'markdown'
      ? (this.#markdown?.markdownRows(display.text, width) ?? [])
      : displayRows(display, width);
  }

  /** Moves what has arrived towards scrollback. Call it before each frame. */
  catchUp(): void {
    if (this.#unparsed) this.#answer?.push(this.#unparsed);
    this.#unparsed = '';
  }

  liveRows(spinner: string): string[] {
    const { width, endsInGap } = this.scrollback;
    if (this.#answer) return this.#answer.tail();
    const rows = [...this.#running.values()].flatMap(({ name, subject, output, since }) => {
      const elapsedMs = Date.now() - since;
      const note = elapsedMs >= 1000 ? theme.faint(formatDuration(elapsedMs)) : '';
      const lines = output.trimEnd() ? printable(output.trimEnd()).split('\n').slice(-OUTPUT_ROWS) : [];
      const shown = lines.map((line) => theme.faint(truncate(`  │ ${line}`, width)));
      return [callRow(theme.accent(spinner), name, subject, note, width), ...shown];
    });
    if (this.#thought) {
      const thought = wrap(printable(this.#thought.end).replace(/\s+/g, ' ').trim(), width - 2);
      rows.push(...thought.slice(-THOUGHT_ROWS).map((row) => theme.thought(`  ${row}`)));
    }
    return rows.length > 0 && !endsInGap && !this.#isAmongCalls ? ['', ...rows] : rows;
  }

  async highlighter(): Promise<Highlighter | undefined> {
    const module = hasColour ? await import('../markdown/highlighter.ts') : undefined;
    this.#highlighter ??= module && new module.Highlighter();
    return this.#highlighter;
  }

  async #loadMarkdown(): Promise<void> {
    await this.highlighter();
    this.#markdown = await import('../markdown/stream.ts');
  }

  #newStream(): MarkdownStream | undefined {
    return this.#markdown && new this.#markdown.MarkdownStream(this.scrollback, this.#highlighter);
  }

  #startBlock(): void {
    this.scrollback.gap();
    this.#isAmongCalls = false;
  }

  #printUser(text: string): void {
    const shown = text.slice(0, MAX_USER_CHARS).split('\n').slice(0, MAX_USER_LINES).join('\n');
    const rows = hangLines(`${theme.selected('❯')} `, printable(shown), this.scrollback.width, theme.strong);
    if (shown.length < text.length) rows.push(theme.faint(`  … and ${text.length - shown.length} more characters`));
    this.printBlock(rows);
  }

  #think(text: string): void {
    if (this.#answer) this.#endReply();
    this.#thought ??= { start: '', end: '', since: Date.now() };
    const { start, end } = this.#thought;
    if (start.length < 400) this.#thought.start += text;
    // Cut in large steps, so that the rows on screen keep their breaks in between.
    this.#thought.end = end.length > 2000 ? end.slice(-800) + text : end + text;
  }

  #say(text: string): void {
    if (!this.#answer) {
      if (!text.trim()) return;
      this.printBlock([]);
      this.#answer = this.#newStream();
    }
    this.#unparsed += text;
  }

  #endReply(): void {
    this.catchUp();
    this.#answer?.end();
    this.#answer = undefined;
    const thought = this.#thought;
    this.#thought = undefined;
    if (!thought?.start.trim()) return;
    const elapsedMs = Date.now() - thought.since;
    const label = elapsedMs >= 1000 ? `Thought for ${formatDuration(elapsedMs)}` : 'Thought';
    this.#printAmongCalls(
      theme.thought(truncate(`∴ ${label}: ${printable(oneLine(thought.start, 300))}`, this.scrollback.width)),
    );
  }

  #printAmongCalls(row: string): void {
    if (!this.#isAmongCalls) this.scrollback.gap();
    this.scrollback.print([row]);
    this.#isAmongCalls = true;
  }

  #printCall(call: Extract<SessionEvent, { type: 'call_end' }>): void {
    this.#running.delete(call.id);
    this.#printAmongCalls(finishedCallRow(call, this.scrollback.width));
    if (call.display && call.display.kind !== this.#previewed) this.#printDisplay(call.display);
    this.#previewed = undefined;
  }

  #printDisplay(display: Display): void {
    if (display.kind !== 'markdown') {
      this.scrollback.print(indented(displayRows(display, this.scrollback.width - 2)));
      return;
    }
    this.#startBlock();
    const stream = this.#newStream();
    stream?.push(display.text);
    stream?.end();
  }
}
