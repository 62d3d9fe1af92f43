import type { Host, LiveSession } from '../../core/host.ts';
import type { Ask, Notify } from '../../core/question.ts';
import type { CommandInfo, Session, Status } from '../../core/session.ts';
import type { Voice } from '../../core/voice.ts';
import type { Composer } from './input/composer.ts';
import type { Press } from './input/keys.ts';
import type { Highlighter } from './markdown/highlighter.ts';
import type { Appearance } from './terminal/appearance.ts';
import type { Unlogged } from './view/transcript.ts';

/** Rows of at most the given width, in cells. Without a caret the cursor is hidden. */
export interface Page {
  rows: string[];
  caret?: { x: number; y: number };
}

/** A view that fills the window, on the alternate screen. It is drawn after each key, and on `client.redraw()`. */
export interface Screen {
  /** It lays out only what is visible, so its cost does not grow with its content. */
  page(width: number, height: number): Page;
  press(press: Press): void;
  /** In the place of `press`: the keyboard's bytes as they come. */
  takeRaw?(bytes: string): void;
  /** It has been closed. */
  dispose?(): void;
}

/** The sessions that run side by side. */
export interface OpenSessions {
  host: Host;
  /** They go on when the user quits. */
  isRemote: boolean;
  /** Their files and their clipboard are another machine's. */
  isElsewhere: boolean;
  list: LiveSession[];
  /** Of the one in view. */
  handle: string;
  /** Brings one into view. It has a `Client` of its own. */
  show(handle: string): void;
  hasDraft(handle: string): boolean;
  /** Asks first, where that would interrupt a session that is out of view. */
  quit(): void;
}

/** What the REPL's own commands and screens may do. */
export interface Client {
  session: Session;
  sessions: OpenSessions;
  appearance: Appearance;
  status(): Status | undefined;
  commands(): CommandInfo[];
  composer: Composer;
  unlogged(): Unlogged;
  /** Sends a message or a slash command. Since the user did not type it, `@` and `!` are plain text in it. */
  submit(text: string): void;
  /** Puts text in the draft, as a paste would. */
  insert(text: string): void;
  /** Over the screen that is open, if any. */
  show(screen: Screen): void;
  close(screen: Screen): void;
  redraw(when?: 'soon'): void;
  /** In the transcript, or in the last row of an open screen until the next key. */
  notify: Notify;
  /** Runs `work` in the background, shows its failure, and redraws when it ends. */
  attempt(work: () => Promise<unknown>): void;
  /** In the composer's place, or at the foot of an open screen. */
  ask: Ask;
  /** Lends the terminal to a program until `run` settles. */
  handOver(run: () => Promise<void>): Promise<void>;
  /** For sequences that draw nothing, such as a title or a bell. */
  signal(sequence: string): void;
  /** The one that all share. There is none without colour. */
  highlighter(): Promise<Highlighter | undefined>;
  openVoice(): Promise<Voice>;
}

/** A slash command that the REPL runs itself. `run` loads its code with `import()`. */
export interface OwnCommand extends CommandInfo {
  /** It also runs on this key. */
  key?: string;
  /** It writes into the draft, so the next keys wait a moment for it. */
  holdsKeys?: boolean;
  run(client: Client, argument: string): Promise<void> | void;
}
