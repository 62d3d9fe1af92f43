import { messageOf } from '../core/errors.ts';
import type { TurnInfo } from '../core/feature.ts';
import type { Json } from '../core/json.ts';
import type { Notify } from '../core/question.ts';
import { oneLine, plural } from '../core/text.ts';
import { Context } from './context.ts';
import { type Entry, FORMAT_VERSION, type Header } from './record.ts';
import { timelineOf } from './rewind.ts';
import { readSession, type SessionContent, SessionWriter } from './session-file.ts';
import { newId, type SessionStore } from './store.ts';

const MAX_TITLE_CHARS = 200;

/** One open session: each entry goes to its file and into its context. The file appears with the first prompt. */
export class Journal {
  /** A rewind puts another in its place. */
  context = new Context();
  readonly #writer: SessionWriter;
  /** Entries that wait for the file to exist. */
  #early?: Entry[] = [];
  #isFailing = false;
  #reversible: string[] = [];

  constructor(
    private readonly store: SessionStore,
    private readonly notify: Notify,
    readonly id: string = newId(),
  ) {
    this.#writer = new SessionWriter(store.fileOf(id));
  }

  /** Opens a stored session, or a copy of it while another process has it open. */
  static resume(store: SessionStore, notify: Notify, id: string): { journal: Journal; entries: Entry[] } {
    let journal = new Journal(store, notify, id);
    const isOurs = journal.#writer.lock();
    let content: SessionContent;
    try {
      content = readSession(journal.file);
    } catch (error) {
      journal.close();
      throw error;
    }
    const { entries, damagedLines } = content;
    if (damagedLines > 0) {
      notify('warning', `Skipped ${plural(damagedLines, 'damaged record')} in this session. The rest is loaded.`);
    }
    if (isOurs) journal.#early = undefined;
    else {
      journal = new Journal(store, notify);
      journal.#early = [...entries];
      notify('warning', `Session ${id} is open in another Oxbow process, so this one goes on in a copy: ${journal.id}`);
    }
    return { journal, entries: journal.#project(entries) };
  }

  readonly fact = (key: string): Json | undefined => this.context.fact(key);

  get file(): string {
    return this.#writer.file;
  }

  get isStored(): boolean {
    return this.#early === undefined;
  }

  /** Those still in the conversation, oldest first. */
  turns(): TurnInfo[] {
    return this.context.turns;
  }

  /** All that no rewind has discarded, read from the file. */
  entries(): Entry[] {
    return timelineOf(this.#log()).entries;
  }

  /** The id of the latest rewind, unless a turn has followed it. */
  lastRewind(): string | undefined {
    return this.#reversible.at(-1);
  }

  append(entry: Entry): void {
    const log = entry.type === 'rewind' || entry.type === 'redo' ? this.#log() : undefined;
    if (log) this.#project([...log, entry]);
    else this.context.apply(entry);
    if (entry.type === 'message' && entry.turn) this.#reversible = [];
    this.#write(entry);
  }

  close(): void {
    this.#writer.close();
  }

  #log(): Entry[] {
    return this.#early ?? this.#writer.read().entries;
  }

  #project(log: Entry[]): Entry[] {
    const { entries, reversible } = timelineOf(log);
    this.context = new Context(entries, log);
    this.#reversible = reversible;
    return entries;
  }

  #write(entry: Entry): void {
    let records: (Header | Entry)[] = [entry];
    if (this.#early) {
      this.#early.push(entry);
      if (entry.type !== 'message') return;
      records = [this.#header(this.#early), ...this.#early];
      this.#early = undefined;
    }
    try {
      this.#writer.append(records);
      this.#isFailing = false;
    } catch (error) {
      if (!this.#isFailing) {
        this.notify('warning', `The session cannot be saved: ${messageOf(error)}. Oxbow tries again at each step.`);
      }
      this.#isFailing = true;
    }
  }

  #header(entries: Entry[]): Header {
    const message = entries.find((entry) => entry.type === 'message')?.message;
    return {
      type: 'session',
      version: FORMAT_VERSION,
      id: this.id,
      cwd: this.store.root,
      createdAt: new Date().toISOString(),
      title: oneLine(message?.role === 'user' ? message.text : '', MAX_TITLE_CHARS),
    };
  }
}
