import { diffsIn } from '../core/display.ts';
import { type CallPart, callsOf } from '../core/message.ts';
import { searchPattern } from '../core/search.ts';
import type { SessionEvent } from '../core/session.ts';
import type { TranscriptItem, TranscriptService } from '../core/transcript-service.ts';
import type { Journal } from './journal.ts';
import { LogIndex, type Slot } from './log-index.ts';
import { type Piece, pieceOfFile, pieceOfText } from './pieces.ts';
import type { Entry } from './record.ts';
import { eventsOfEntry } from './replay.ts';
import { linesOf } from './session-file.ts';

/** A search reads this many items between two looks at the keyboard. */
const SEARCHED_AT_ONCE = 128;
/** How many lines before its result a call is looked for. */
const CALL_REACH = 12;

const isLine = (slot: Slot | undefined): slot is number => typeof slot === 'number';

/** The texts of an event that a transcript shows. */
function textsOf(event: SessionEvent): unknown[] {
  switch (event.type) {
    case 'call_start':
      return Object.values(event.args).filter((value) => typeof value === 'string' && value.includes('\n'));
    case 'call_end': {
      const lines = diffsIn(event.display).flatMap(({ hunks }) => hunks.flatMap((hunk) => hunk.lines));
      return [
        `${event.name} ${event.subject}`,
        event.summary,
        event.text,
        event.display && 'text' in event.display && event.display.text,
        ...lines,
      ];
    }
    case 'attached':
      return [event.subject, event.summary, event.text];
    case 'display':
      return 'text' in event.display ? [event.display.text] : [];
    case 'turn_end':
      return [event.error];
    default:
      return 'text' in event ? [event.text] : [];
  }
}

const lineOf = (slot: Slot): number | string => (isLine(slot) ? slot : slot.source);

function textOf({ source, start }: Piece, entries: Map<number, Entry>): string {
  if (typeof source === 'string') return pieceOfFile(source, start);
  const entry = entries.get(source);
  return entry?.type === 'message' && entry.message.role === 'user' ? pieceOfText(entry.message.text, start) : '';
}

/** With `hasPieces`, the items that follow hold the rest of a message, or the whole of a result. */
function itemOf(entry: Entry, calls: Map<string, CallPart>, hasPieces: boolean): TranscriptItem {
  const events = eventsOfEntry(entry).flatMap((event): SessionEvent[] => {
    if (event.type === 'user' && hasPieces) return [{ ...event, text: pieceOfText(event.text, 0).trimEnd() }];
    if (event.type !== 'call_end') return [event];
    const { id, name, subject } = event;
    const start = { type: 'call_start', id, name, subject, args: calls.get(id)?.args ?? {} } as const;
    return [start, hasPieces ? { ...event, text: '' } : event];
  });
  const summary = entry.type === 'reduce' && entry.cut?.summary;
  return summary ? [...events, { type: 'display', display: { kind: 'markdown', text: summary } }] : events;
}

/** Reads the open session's log for a client. It holds none of the text. */
export class LogReader implements TranscriptService {
  #index?: LogIndex;
  #edition = 0;

  constructor(private readonly open: () => Journal) {}

  async extent(): Promise<{ count: number; edition: number }> {
    return { count: this.#current().slots.length, edition: this.#edition };
  }

  async items(from: number, count: number): Promise<TranscriptItem[]> {
    const { slots, journal } = this.#current();
    const wanted = slots.slice(from, from + count);
    const lines = [...slots.slice(Math.max(0, from - CALL_REACH), from), ...wanted]
      .map(lineOf)
      .filter((line) => typeof line === 'number');
    const [first, last = 0] = [lines[0], lines.at(-1)];
    const entries = new Map<number, Entry>();
    const calls = new Map<string, CallPart>();
    for (const { at, record } of first === undefined ? [] : linesOf(journal.read(first))) {
      const place = at + (first as number);
      if (record && record.type !== 'session') entries.set(place, record);
      if (record?.type === 'message' && record.message.role === 'assistant')
        for (const call of callsOf(record.message)) calls.set(call.id, call);
      if (place >= last) break;
    }
    return wanted.map((slot, at) => {
      if (!isLine(slot)) return [{ type: 'call_output', id: '', text: textOf(slot, entries) }];
      const entry = entries.get(slot);
      return entry ? itemOf(entry, calls, typeof slots[from + at + 1] === 'object') : [];
    });
  }

  async find(query: string, from: number, step: 1 | -1): Promise<number | undefined> {
    const pattern = searchPattern(query);
    const holds = (item: TranscriptItem): boolean =>
      item.flatMap(textsOf).some((text) => typeof text === 'string' && text.search(pattern) >= 0);
    const { count } = await this.extent();
    return (
      (await this.#seek(from, step, holds))?.at ?? (await this.#seek(step > 0 ? -1 : count, step, holds, from))?.at
    );
  }

  async findMessage(from: number, step: 1 | -1): Promise<number | undefined> {
    return (await this.#seek(from, step, (item) => item[0]?.type === 'user'))?.at;
  }

  async lastAnswer(): Promise<string | undefined> {
    const answerIn = (item: TranscriptItem): string =>
      item
        .map((event) => (event.type === 'text' ? event.text : ''))
        .join('')
        .trim();
    const found = await this.#seek((await this.extent()).count, -1, (item) => answerIn(item) !== '');
    return found && answerIn(found.item);
  }

  /** The nearest item after `from` that passes `test`, up to the end or to `limit`. */
  async #seek(
    from: number,
    step: 1 | -1,
    test: (item: TranscriptItem) => boolean,
    limit = step > 0 ? this.#current().slots.length : 0,
  ): Promise<{ at: number; item: TranscriptItem } | undefined> {
    const { length } = this.#current().slots;
    const within = (at: number): number => Math.max(-1, Math.min(length, at));
    const end = within(limit);
    for (let near = within(from) + step; (end - near) * step >= 0; near += step * SEARCHED_AT_ONCE) {
      const count = Math.min(SEARCHED_AT_ONCE, Math.abs(end - near) + 1);
      const first = step > 0 ? near : near - count + 1;
      const items = await this.items(first, count);
      const at = step > 0 ? items.findIndex(test) : items.findLastIndex(test);
      if (at >= 0) return { at: first + at, item: items[at] as TranscriptItem };
      await new Promise(setImmediate);
    }
    return undefined;
  }

  #current(): LogIndex {
    const journal = this.open();
    if (this.#index?.journal !== journal || !this.#index.catchUp()) {
      this.#index = new LogIndex(journal);
      this.#index.catchUp();
      this.#edition++;
    }
    return this.#index;
  }
}
