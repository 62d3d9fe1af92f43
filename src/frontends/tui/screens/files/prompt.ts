import type { Page } from '../../client.ts';
import type { Press } from '../../input/keys.ts';
import { padEnd, truncate, widthOf } from '../../terminal/layout.ts';
import type { LineInput } from '../line-input.ts';

/** It has the keys, and the foot of the screen, until it is done. */
export interface Prompt {
  view(width: number, height: number): Page;
  press(press: Press): void;
  /** The screen has been closed under it. */
  dispose?(): void;
}

/** What prompts and actions may do with the screen. */
export interface Stage {
  setPrompt(prompt: Prompt | undefined): void;
  /** Later keys wait until `work` has settled, so that they act on what it leaves. What it gives is reported. */
  run(work: () => Promise<string | undefined> | Promise<void>): void;
}

/** `input`, with `right`, which is styled already, at the end of its row. */
export function inputRow(input: LineInput, right: string, width: number): Page {
  const tail = truncate(right, Math.floor(width * 0.6));
  const room = width - widthOf(tail) - 2;
  const { row, x } = input.view(room);
  return { rows: [`${padEnd(row, room)} ${tail}`], caret: { x, y: 0 } };
}

/** Gives the line that was typed, unless it is cancelled. After a failure the prompt is back, as it was left. */
export function askLine(stage: Stage, input: LineInput, use: (text: string) => Promise<string | undefined>): void {
  const prompt: Prompt = {
    view: (width) => inputRow(input, '', width),
    press(press) {
      const outcome = input.press(press);
      if (outcome !== 'accepted' && outcome !== 'cancelled') return;
      stage.setPrompt(undefined);
      if (outcome === 'cancelled' || !input.text.trim()) return;
      stage.run(() =>
        use(input.text.trim()).catch((error) => {
          stage.setPrompt(prompt);
          throw error;
        }),
      );
    },
  };
  stage.setPrompt(prompt);
}
