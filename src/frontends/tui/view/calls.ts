import { errorLinesIn } from '../../../core/long-output.ts';
import type { CallReport } from '../../../core/session.ts';
import type { SubagentStatus } from '../../../core/subagent.ts';
import { formatCount, formatDuration, plural } from '../../../core/text.ts';
import { printable, truncate, widthOf } from '../terminal/layout.ts';
import { theme } from '../terminal/theme.ts';
import { lineCounts } from './changes.ts';

const MARKS = { ok: ['✓', 'good'], error: ['✗', 'bad'], denied: ['⊘', 'warning'], cancelled: ['⊘', 'faint'] } as const;
const ERROR_CHARS = 500;
const ERROR_LINES = 5;
const NARROW = 70;

/** One row: the mark, the tool, its subject and a note. The subject gives way to the note, up to half the row. */
function callRow(mark: string, name: string, subject: string, note: string, width: number): string {
  const start = `${mark} ${theme.strong(printable(name))}`;
  const room = width - widthOf(start) - 1;
  const shown = truncate(printable(subject), Math.max(room >> 1, room - widthOf(note) - 2));
  return truncate([[start, shown].filter(Boolean).join(' '), note].filter(Boolean).join('  '), width);
}

export function finishedCallRow({ name, subject, outcome, summary, display }: CallReport, width: number): string {
  let note = theme.faint(printable(summary ?? (outcome === 'cancelled' ? 'interrupted' : '')).replaceAll('\n', ' '));
  // The counts get their colours, and what the summary says after them stays.
  const counts = display?.kind === 'diff' && outcome === 'ok' && lineCounts(display);
  if (counts) note = counts + theme.faint(printable(/^\+\d+ -\d+(, .*)/.exec(summary ?? '')?.[1] ?? ''));
  const [mark, token] = MARKS[outcome];
  return callRow(theme[token](mark), name, subject, note, width);
}

export interface RunningCall {
  name: string;
  subject: string;
  /** The end of what it has printed. */
  output: string;
  since: number;
  subagent?: SubagentStatus;
  /** How many of the calls that it has made were worth a row. */
  nestedRows?: number;
}

const SUBAGENT_ENDS = { completed: 'ok', failed: 'error', cancelled: 'cancelled' } as const;

/** One row, so that eight fit in the live region. Its number has a colour of its own. */
export function subagentRow(status: SubagentStatus, spinner: string, width: number): string {
  const { number, agent = 'task', title, state, doing, calls, tokens } = status;
  let mark = state === 'queued' ? theme.faint('◌') : state === 'waiting' ? theme.warning('?') : theme.accent(spinner);
  if (state === 'completed' || state === 'failed' || state === 'cancelled') {
    const [sign, token] = MARKS[SUBAGENT_ENDS[state]];
    mark = theme[token](sign);
  }
  const colour = theme.series[(number - 1) % theme.series.length] ?? theme.accent;
  const last = state === 'cancelled' ? 'interrupted' : tokens > 0 && `${formatCount(tokens)} tokens`;
  const counted = calls > 0 && plural(calls, 'call');
  const words = [counted, doing ? printable(doing) : last].flatMap((word) => (word ? theme.faint(word) : []));
  const parts = [lineCounts(status), ...words].filter(Boolean);
  // In a narrow window, only what it is doing or how it ended.
  const note = (width < NARROW ? parts.slice(-1) : parts).join(theme.faint(' · '));
  return callRow(`${mark} ${colour(`#${number}`)}`, agent, title, note, width);
}

export function runningCallRows(call: RunningCall, spinner: string, width: number, maxLines: number): string[] {
  if (call.subagent) return [subagentRow(call.subagent, spinner, width)];
  const elapsedMs = Date.now() - call.since;
  const note = elapsedMs >= 1000 ? theme.faint(formatDuration(elapsedMs)) : '';
  const lines = call.output.trimEnd() ? printable(call.output.trimEnd()).split('\n').slice(-maxLines) : [];
  return [
    callRow(theme.accent(spinner), call.name, call.subject, note, width),
    ...lines.map((line) => theme.faint(truncate(`  │ ${line}`, width))),
  ];
}

/** What to show of a failure: its tool's own excerpt, or else the lines of its result that name a cause. */
export function failureText({ display }: CallReport, result: string): string {
  if (display?.kind === 'output') return display.text.trimEnd();
  const causes = errorLinesIn(result, ERROR_CHARS, true);
  return (causes.length > 0 ? causes : result.slice(0, ERROR_CHARS).trimEnd().split('\n'))
    .slice(0, ERROR_LINES)
    .join('\n');
}
