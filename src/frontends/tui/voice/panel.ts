import type { Progress } from '../../../core/model.ts';
import type { DictationState } from '../../../core/voice.ts';
import type { Client } from '../client.ts';
import type { Overlay, Panel } from '../input/composer.ts';
import { keyName, type Press } from '../input/keys.ts';
import { printable, rule, truncate } from '../terminal/layout.ts';
import { theme } from '../terminal/theme.ts';
import { progressRows, SPINNER_MS, spinner } from '../view/activity.ts';

const METER_WIDTH = 20;
const TEXT_ROWS = 10;
/** A level falls by at most this much from one report to the next, so that the eye can follow it. */
const METER_FALL = 0.08;
/** A key that is held down repeats faster than this. */
const REPEAT_MS = 200;

type State = DictationState | { phase: 'starting' } | { phase: 'installing'; progress: Progress };

/** The draft, which can still be edited, over a level meter or a progress bar. */
export class VoicePanel implements Overlay {
  /** The Enter that ends a recording must not approve a call. */
  readonly coversQuestion = true;
  readonly finishing = new AbortController();
  readonly closing = new AbortController();
  readonly #ticker = setInterval(() => this.client.redraw('soon'), SPINNER_MS);
  #state: State = { phase: 'starting' };
  #released?: NodeJS.Timeout;

  constructor(
    private readonly client: Client,
    private readonly key: string,
  ) {
    client.composer.overlay = this;
  }

  show(state: State): void {
    const before = this.#state;
    const isMetering = state.phase === 'recording' && before.phase === 'recording';
    this.#state = isMetering ? { ...state, level: Math.max(state.level, before.level - METER_FALL) } : state;
    this.client.redraw('soon');
  }

  dispose(): void {
    clearInterval(this.#ticker);
    clearTimeout(this.#released);
    this.closing.abort();
    if (this.client.composer.overlay === this) this.client.composer.overlay = undefined;
  }

  press(press: Press): void {
    const name = keyName(press);
    if (name === 'esc' || name === 'ctrl+c') this.dispose();
    else if (name === 'enter') this.#finish();
    else if (name === this.key) {
      clearTimeout(this.#released);
      this.#released = setTimeout(() => this.#finish(), REPEAT_MS);
    } else {
      this.client.composer.pressInDraft(press);
      this.client.composer.closeMenus();
    }
  }

  view(width: number, maxRows: number): Panel {
    const text = this.client.composer.draft.editor.view(width - 3, Math.max(1, Math.min(TEXT_ROWS, maxRows - 8)));
    const { phase } = this.#state;
    const hint = phase === 'recording' ? 'enter ends it · esc discards' : phase === 'installing' ? '' : 'esc discards';
    return {
      rows: [
        theme.accent(rule(width, 'voice')),
        ...text.rows.map((row, at) => `${at === 0 && !text.hasMoreAbove ? theme.selected('❯') : ' '} ${row}`),
        theme.accent(rule(width, hint)),
        ...this.#stateRows(width - 2).map((row) => truncate(`  ${row}`, width)),
      ],
      caret: { x: text.caret.x + 2, y: text.caret.y + 1 },
    };
  }

  #finish(): void {
    if (this.#state.phase !== 'recording') return;
    this.finishing.abort();
    this.#state = { phase: 'transcribing', share: 0 };
  }

  #stateRows(width: number): string[] {
    const state = this.#state;
    const busy = (label: string): string[] => [`${theme.accent(spinner())} ${label}`];
    switch (state.phase) {
      case 'starting':
        return busy('Opening the microphone…');
      case 'installing':
        return progressRows(state.progress, width);
      case 'transcribing':
        return busy(`Transcribing…${state.share > 0 ? ` ${Math.floor(state.share * 100)}%` : ''}`);
      case 'recording': {
        const filled = Math.round(Math.min(1, state.level) * METER_WIDTH);
        const meter = theme.good('█'.repeat(filled)) + theme.faint('░'.repeat(METER_WIDTH - filled));
        const time = `${Math.floor(state.seconds / 60)}:${String(Math.floor(state.seconds % 60)).padStart(2, '0')}`;
        return [`${theme.bad('●')} Recording ${time}  ${meter}  ${theme.faint(printable(state.microphone))}`];
      }
    }
  }
}
