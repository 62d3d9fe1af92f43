import type { LiveSession } from '../../../core/host.ts';
import type { Preferences } from '../../../core/preferences-service.ts';
import type { Session, SessionEvent, Status } from '../../../core/session.ts';
import { inert, oneLine } from '../../../core/text.ts';
import { sessionName } from '../sessions/names.ts';
import { type State, stateOf } from '../sessions/states.ts';
import { isMultiplexed } from './output.ts';
import { readPreferences } from './preferences.ts';

const SAVE_TITLE = '\x1b[22;2t';
const RESTORE_TITLE = '\x1b[23;2t';
const BELL = '\x07';
const MAX_TITLE_CHARS = 50;
const MAX_MESSAGE_CHARS = 120;
const NEWS: Partial<Record<State, string>> = {
  waiting: 'needs an answer',
  failed: 'has failed',
  finished: 'has finished',
};

const setTitle = (title: string): string => `\x1b]2;${title}${BELL}`;
const harmless = (text: string, maxChars: number): string => inert(oneLine(text, maxChars));

/** Only where the terminal is known to show one. A multiplexer hides which it is, and passes the bell on. */
function desktopNotification(text: string): string | undefined {
  const { TERM = '', TERM_PROGRAM = '' } = process.env;
  if (isMultiplexed) return undefined;
  if (/^(iTerm\.app|WezTerm|ghostty)$/.test(TERM_PROGRAM) || TERM === 'xterm-ghostty')
    return `\x1b]9;Oxbow: ${text}${BELL}`;
  if (TERM === 'xterm-kitty') return `\x1b]99;;Oxbow: ${text}\x1b\\`;
  return TERM.startsWith('foot') ? `\x1b]777;notify;Oxbow;${text}${BELL}` : undefined;
}

/** What reaches a user who is looking elsewhere: the terminal's title, and a bell or a notification. */
export class Attention {
  /** When the user last pressed a key. */
  touchedAt = Date.now();
  #preferences?: Preferences;
  #status?: Status;
  #isInTurn = false;
  #hasQueued = false;
  #question?: { timer?: NodeJS.Timeout };
  /** The title that is set now. */
  #shown?: string;
  #isReleased = false;

  constructor(private readonly client: { session: Pick<Session, 'service'>; signal(sequence: string): void }) {}

  apply(event: SessionEvent): void {
    switch (event.type) {
      case 'opened':
        clearTimeout(this.#question?.timer);
        this.#question = undefined;
        this.#isInTurn = this.#hasQueued = false;
        this.#status = event.status;
        void this.#readPreferences();
        break;
      case 'status':
        this.#status = event.status;
        break;
      case 'turn_start':
        this.#isInTurn = true;
        void this.#readPreferences();
        break;
      case 'pending':
        this.#hasQueued = event.messages.length > 0;
        break;
      case 'question':
        if (this.#isInTurn) this.#remindOf(event.question.title);
        break;
      case 'question_closed':
        clearTimeout(this.#question?.timer);
        this.#question = undefined;
        break;
      case 'turn_end':
        this.#isInTurn = false;
        if (event.outcome !== 'cancelled' && !this.#hasQueued && this.#untilAwayMs() <= 0)
          this.#ring(event.error ?? (event.answer || 'The turn has ended.'));
        break;
      default:
        return;
    }
    this.#showTitle();
  }

  /** The user does not see a session that is out of view, however busy they are at the keys. */
  noteOther(then: LiveSession, now: LiveSession): void {
    const state = stateOf(now);
    const news = state !== stateOf(then) && NEWS[state];
    if (news) this.#ring(`${sessionName(now.status)} ${news}.`);
  }

  /** Gives the title back while another program has the terminal, or for good. */
  setReleased(isReleased: boolean): void {
    this.#isReleased = isReleased;
    this.#showTitle();
  }

  async #readPreferences(): Promise<void> {
    this.#preferences = (await readPreferences(this.client.session)) ?? this.#preferences;
    this.#showTitle();
  }

  #untilAwayMs(): number {
    return this.touchedAt + (this.#preferences?.notifyAfterS ?? 0) * 1000 - Date.now();
  }

  /** Rings once the user has left the question alone for long enough. */
  #remindOf(title: string): void {
    const delayMs = this.#untilAwayMs();
    this.#question = { timer: delayMs > 0 ? setTimeout(() => this.#remindOf(title), delayMs).unref() : undefined };
    if (delayMs <= 0) this.#ring(title);
  }

  #ring(text: string): void {
    const { notify = 'off' } = this.#preferences ?? {};
    if (notify === 'off') return;
    this.client.signal((notify === 'auto' && desktopNotification(harmless(text, MAX_MESSAGE_CHARS))) || BELL);
  }

  #title(): string | undefined {
    const hasTitles = this.#preferences?.setsTerminalTitle && !/^(dumb|linux)$/.test(process.env.TERM ?? '');
    if (!this.#status || !hasTitles || this.#isReleased) return undefined;
    const mark = this.#question ? '? ' : this.#isInTurn ? '● ' : '';
    return `${mark}${harmless(sessionName(this.#status), MAX_TITLE_CHARS)} · Oxbow`;
  }

  #showTitle(): void {
    const title = this.#title();
    if (title === this.#shown) return;
    // A terminal that keeps no earlier titles goes back to its own for an empty one.
    if (title === undefined) this.client.signal(setTitle('') + RESTORE_TITLE);
    else this.client.signal((this.#shown === undefined ? SAVE_TITLE : '') + setTitle(title));
    this.#shown = title;
  }
}
