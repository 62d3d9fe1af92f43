import type { LiveSession } from '../../../core/host.ts';
import type { Status } from '../../../core/session.ts';
import { oneLine } from '../../../core/text.ts';
import type { Client } from '../client.ts';
import type { Overlay, Panel } from '../input/composer.ts';
import { isBackKey, keyOf, type Press } from '../input/keys.ts';
import { LineInput } from '../screens/line-input.ts';
import { baseName, padEnd, printable, rule, truncate, widthOf, windowStart } from '../terminal/layout.ts';
import { theme } from '../terminal/theme.ts';
import { closeSession } from './actions.ts';
import { sessionName } from './names.ts';
import { othersOf, STATES, stateOf, urgencyOf } from './states.ts';
import { SWITCH_KEY } from './switch-key.ts';

/** By their keys. */
const STARTS = { n: 'New session here', o: 'New session in another folder', s: 'New session in a scratch folder' };
const STEPS: Record<string, number> = {
  up: -1,
  k: -1,
  'ctrl+p': -1,
  'shift+tab': -1,
  down: 1,
  j: 1,
  'ctrl+n': 1,
  tab: 1,
};
const MAX_ROWS = 12;
const STATE_WIDTH = 11;
const MAX_NAME_WIDTH = 80;
const MIN_FOLDER_WIDTH = 10;

type Start = keyof typeof STARTS;
type Row = LiveSession | Start;

const isStart = (key: string): key is Start => Object.hasOwn(STARTS, key);
const idOf = (row: Row): string => (typeof row === 'string' ? `start ${row}` : row.handle);

/** Where the path does not fit, the start of the folder's own name says the most. */
const folderIn = (status: Status, width: number): string =>
  truncate(printable(widthOf(status.cwd) > width ? baseName(status.cwd) : status.cwd), width);

/** The open sessions as they are now, and the ways to start another. */
export class Switcher implements Overlay {
  readonly coversQuestion = true;
  /** It follows its session when the list changes. */
  #selected: string;
  /** Where the selection stays when its session is closed. */
  #lastAt = 0;
  #folder?: LineInput;

  constructor(private readonly client: Client) {
    const [mostUrgent = 'n' as const] = othersOf(client.sessions).sort((a, b) => urgencyOf(a) - urgencyOf(b));
    this.#selected = idOf(mostUrgent);
  }

  get #rows(): Row[] {
    return [...this.client.sessions.list, ...(Object.keys(STARTS) as Start[])];
  }

  get #at(): number {
    const at = this.#rows.findIndex((row) => idOf(row) === this.#selected);
    this.#lastAt = at >= 0 ? at : Math.max(0, Math.min(this.#lastAt, this.client.sessions.list.length - 1));
    return this.#lastAt;
  }

  press(press: Press): void {
    if (this.#folder) return void this.#pressInFolder(this.#folder, press);
    const key = keyOf(press);
    const rows = this.#rows;
    const row = rows[this.#at] as Row;
    const step = key === SWITCH_KEY ? 1 : STEPS[key];
    if (typeof step === 'number') this.#selected = idOf(rows.at((this.#at + step) % rows.length) as Row);
    else if (isBackKey(press)) this.#close();
    else if (key === 'enter') this.#pick(row);
    else if (isStart(key)) this.#pick(key);
    else if (/^[1-9]$/.test(key)) this.#pick(this.client.sessions.list[Number(key) - 1]);
    else if (key === 'x' && typeof row !== 'string') this.client.attempt(() => closeSession(this.client, row));
  }

  view(width: number, maxRows: number): Panel {
    const frame = (rows: string[], hints: string[]): string[] => {
      while (hints.length > 1 && widthOf(hints.join(' · ')) > width - 3) hints.shift();
      const hint = theme.faint(truncate(`  ${hints.join(' · ')}`, width));
      return [theme.accent(rule(width, 'Sessions')), ...rows, theme.accent(rule(width)), hint];
    };
    if (this.#folder) {
      const { row, x } = this.#folder.view(width);
      return { rows: frame([row], ['enter starts a session there', 'esc goes back']), caret: { x, y: 1 } };
    }
    const all = this.#rows;
    const count = Math.max(1, Math.min(MAX_ROWS, maxRows - 4));
    const first = windowStart(this.#at, count, all.length);
    const nameWidth = Math.max(...this.client.sessions.list.map((session) => widthOf(this.#nameOf(session))));
    const rows = all.slice(first, first + count).map((row, at) => this.#row(row, first + at, nameWidth, width));
    const hints = ['↑↓ or a number', 'enter goes there', 'x closes', 'esc'];
    if (all.length > count) hints.push(`${this.#at + 1} of ${all.length}`);
    return { rows: frame(rows, hints), caret: { x: 0, y: this.#at - first + 1 } };
  }

  #nameOf({ handle, status }: LiveSession, width = MAX_NAME_WIDTH): string {
    const { sessions } = this.client;
    const note = handle === sessions.handle ? ' (here)' : sessions.hasDraft(handle) ? ' (draft)' : '';
    return truncate(printable(oneLine(sessionName(status), 200)), Math.max(1, width - note.length)) + note;
  }

  #row(row: Row, at: number, longestName: number, width: number): string {
    const isSelected = at === this.#at;
    const lead = (key: string): string => `${isSelected ? theme.selected('❯') : ' '} ${theme.faint(key)} `;
    const style = (text: string): string => (isSelected ? theme.selected(text) : text);
    if (typeof row === 'string') return truncate(lead(row) + style(STARTS[row]), width);
    const state = stateOf(row);
    const { mark, token } = STATES[state];
    const start = lead(String(at + 1)) + padEnd(theme[token](`${mark} ${state}`), STATE_WIDTH);
    const room = width - widthOf(start) - 1;
    const nameWidth = Math.min(longestName, Math.max(Math.ceil(room * 0.6), room - 30));
    const name = padEnd(style(this.#nameOf(row, nameWidth)), nameWidth);
    const folderWidth = room - nameWidth - 2;
    const folder = row.status && folderWidth >= MIN_FOLDER_WIDTH ? folderIn(row.status, folderWidth) : '';
    return truncate(`${start}${name}  ${theme.faint(folder)}`, width);
  }

  #pressInFolder(input: LineInput, press: Press): void {
    const outcome = input.press(press);
    if (outcome === 'cancelled') this.#folder = undefined;
    else if (outcome === 'accepted') this.#run(`/open ${input.text}`);
  }

  #pick(row: Row | undefined): void {
    if (row === 'o') this.#folder = new LineInput('  Folder: ', '', 'a path, from this session’s folder');
    else if (typeof row === 'string') this.#run(row === 'n' ? '/open' : '/scratch');
    else if (row) {
      this.#close();
      this.client.sessions.show(row.handle);
    }
  }

  #run(command: string): void {
    this.#close();
    this.client.submit(command);
  }

  #close(): void {
    this.client.composer.overlay = undefined;
  }
}
