import type { Client, Page, Screen } from '../../client.ts';
import { isBackKey, keyOf, type Press } from '../../input/keys.ts';
import { unstyled } from '../../terminal/matches.ts';
import { theme } from '../../terminal/theme.ts';
import { keyBar, keysAndQuit } from '../bars.ts';
import { type KeyGroup, showKeyScreen } from '../key-screen.ts';
import { Scroller } from '../scroller.ts';

/** What the keys of a paused terminal act on. */
export interface PausedTerminal {
  hasEnded: boolean;
  title(state: string, width: number): string;
  history(): Promise<string[]>;
  resume(sendsBracket?: boolean): void;
  hide(): void;
  attach(part: 'all' | 'last'): Promise<void>;
  restart(): void;
}

const KEYS: KeyGroup[] = [
  [
    'After ctrl+]',
    [
      ['enter, i', 'Type again'],
      ['a', 'Attach the last command and its output'],
      ['A', 'Attach everything'],
      ['r', 'Restart'],
      [']', 'Send ctrl+] to the program'],
      ['q, esc', 'Hide, and leave it running'],
    ],
  ],
  [
    'Scrollback',
    [
      ['↑↓, j k', 'By a row'],
      ['pgup pgdn', 'By a page'],
      ['g G', 'To the start or the end'],
      ['/, n N', 'Search'],
    ],
  ],
];

/** A still picture of a terminal and its scrollback. The program goes on meanwhile. */
export class PausedScreen implements Screen {
  #rows: string[] = [];
  readonly #scroller = new Scroller(
    {
      count: () => this.#rows.length,
      draw: (at) => this.#rows[at] ?? '',
      text: (at) => unstyled(this.#rows[at] ?? ''),
    },
    { follows: true },
  );

  constructor(
    private readonly client: Client,
    private readonly terminal: PausedTerminal,
  ) {}

  load(): void {
    this.client.attempt(async () => {
      this.#rows = await this.terminal.history();
    });
  }

  page(width: number, height: number): Page {
    const { terminal } = this;
    const keys: [string, string][] = terminal.hasEnded
      ? [
          ['a', 'attach'],
          ['r', 'run again'],
        ]
      : [
          ['enter', 'type'],
          ['a', 'attach'],
          ['r', 'restart'],
        ];
    keys.push(['↑↓', 'scroll'], ['/', 'search'], keysAndQuit(terminal.hasEnded ? 'close' : 'hide'));
    const state = (): string =>
      `${theme.warning('paused')} ${theme.faint(`${Math.min(this.#scroller.shown.last + 1, this.#rows.length)}/${this.#rows.length}`)}`;
    return this.#scroller.page(width, height, () => terminal.title(state(), width), keyBar(keys, width));
  }

  press(press: Press): void {
    const { client, terminal } = this;
    const key = keyOf(press);
    if (this.#scroller.press(press)) return;
    if (isBackKey(press) || key === 'ctrl+]' || (key === 'enter' && terminal.hasEnded)) terminal.hide();
    else if (key === 'a' || key === 'A') client.attempt(() => terminal.attach(key === 'a' ? 'last' : 'all'));
    else if (key === 'r') client.attempt(() => this.#restart());
    else if (key === '?') showKeyScreen(client, 'Terminal', KEYS);
    else if (['enter', 'i', ']'].includes(key) && !terminal.hasEnded) terminal.resume(key === ']');
  }

  async #restart(): Promise<void> {
    const choices = [
      { id: 'yes', label: 'Yes', key: 'y' },
      { id: 'no', label: 'No', key: 'n' },
    ];
    const title = 'End all that runs in this terminal, and start it again?';
    if (this.terminal.hasEnded || (await this.client.ask({ title, choices }))?.choice === 'yes')
      this.terminal.restart();
  }
}
