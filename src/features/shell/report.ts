// A command's outcome in words, for the model and for the user.
import { formatDuration } from '../../core/text.ts';
import type { ToolOutput } from '../../core/tool.ts';
import type { Exit } from '../../system/process/group.ts';
import { errorLines, lastLines } from './excerpt.ts';
import type { Job } from './job.ts';

export interface Outcome {
  /** For the user. */
  summary?: string;
  /** For the model, after the output. */
  note?: string;
  isError?: boolean;
}

const LONG_MS = 2000;

/** What a failure's output says, and what the model can do about it. */
const HINTS: [RegExp, string][] = [
  [/no such job/i, 'Send `jobs`, `wait %N` or `kill %N` as the whole command.'],
  [/problem with the editor 'false'/i, 'There is no editor: pass -m or --no-edit, or set GIT_EDITOR=true.'],
  [
    /terminal is required|terminal prompts disabled|not a tty|\/dev\/tty/i,
    'There is no terminal. The interact tool has one.',
  ],
];

/** A short time is told to a tenth of a second. */
export function formatElapsed(ms: number): string {
  return ms < 10_000 ? `${+(ms / 1000).toFixed(1)}s` : formatDuration(ms);
}

export function describeExit({ code, signal }: Exit): string {
  return signal ? `killed by ${signal}` : `exit ${code}`;
}

export function report({ capture, advise }: Job, outcome: Outcome, elapsedMs: number, maxChars: number): ToolOutput {
  const advice = advise?.(capture.unread());
  const noteChars = (outcome.note?.length ?? 0) + (advice?.length ?? 0);
  const room = maxChars - noteChars - (outcome.isError ? 100 : 10);
  const { text, held, stored } = capture.take(room, Boolean(outcome.isError));
  const hint = outcome.isError ? HINTS.find(([symptom]) => symptom.test(text))?.[1] : undefined;
  const note = [outcome.note, hint ?? advice].filter(Boolean).join('. ');
  const excerpt = outcome.isError ? errorLines(held) : lastLines(held);
  const summary = [outcome.summary, elapsedMs >= LONG_MS && formatElapsed(elapsedMs)].filter(Boolean).join(', ');
  return {
    text: [text.trimEnd(), note && `[${note}]`].filter(Boolean).join('\n') || '(no output)',
    ...(stored && { stored }),
    ...(outcome.isError && { isError: true }),
    ...(summary && { summary }),
    ...(excerpt && { display: { kind: 'output', text: excerpt } }),
  };
}
