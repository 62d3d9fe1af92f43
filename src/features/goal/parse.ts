// What follows /goal.
import { UsageError } from '../../core/errors.ts';
import type { Amounts, Goal } from '../../core/goal.ts';

const DEFAULT_BUDGET = { turns: 10, timeMs: 3600_000 };
const MAX_CHARS = 10_000;
const USAGE = 'For example: /goal fix the parser --check "npm test" --turns 5';

interface Limit {
  kind: keyof Amounts;
  /** What each suffix multiplies by. */
  units: Record<string, number>;
  example: string;
}

const LIMITS: Record<string, Limit> = {
  turns: { kind: 'turns', units: { '': 1 }, example: '5' },
  time: { kind: 'timeMs', units: { s: 1000, m: 60_000, min: 60_000, h: 3600_000 }, example: '90s, 30m or 2h' },
  tokens: { kind: 'tokens', units: { '': 1, k: 1e3, m: 1e6 }, example: '500k or 2m' },
  cost: { kind: 'costUsd', units: { '': 1 }, example: '2.50, in dollars' },
};

/** A quoted or fenced span is text, whatever it holds. */
const OPTION =
  /`[^`]*`|"[^"]*"|(?:^|\s+)--(check|turns|time|tokens|cost)(?=[\s=]|$)(?:=|\s*)("[^"]*"|'[^']*'|`[^`]*`|“[^”]*”|\S*)/gi;
const STARTS_OPTION = /^\s*(--(check|turns|time|tokens|cost)\b|$)/i;
const LIMIT = `--(?:${Object.keys(LIMITS).join('|')})(?:=|\\s+)\\S+`;
const BARE_COMMAND = new RegExp(`^((?:${LIMIT}\\s+)*)!(.*?)((?:\\s+${LIMIT})*)$`, 'is');

function amountOf(name: string, value: string): Partial<Amounts> {
  const { kind, units, example } = LIMITS[name] as Limit;
  const [, figure, unit = ''] = /^\$?(\d*\.?\d+)(s|min|m|h|k)?$/.exec(value.toLowerCase()) ?? [];
  const amount = Number(figure) * Number(units[unit]);
  if (!(amount > 0 && Number.isFinite(amount)) || (kind === 'turns' && !Number.isInteger(amount)))
    throw new UsageError(`--${name} takes an amount above 0, such as ${example}.`);
  return { [kind]: amount };
}

/** `words` is what is left of `text` without its options. */
export function parseOptions(text: string): { words: string; command?: string; budget: Partial<Amounts> } {
  const budget: Partial<Amounts> = {};
  let command: string | undefined;
  const words = text.replace(OPTION, (whole, given: string | undefined, written: string, at: number) => {
    if (!given) return whole;
    const name = given.toLowerCase();
    const value = /^(".*"|'.*'|`.*`|“.*”)$/s.test(written) ? written.slice(1, -1) : written;
    // Half of a command could pass where the whole would not.
    const mayBeCut =
      (value === written || /^\S/.test(text.slice(at + whole.length))) &&
      !STARTS_OPTION.test(text.slice(at + whole.length));
    if (name !== 'check') Object.assign(budget, amountOf(name, value));
    else if (command !== undefined) throw new UsageError('A goal has one --check. Join two commands with &&.');
    else if (!value.trim() || mayBeCut || /^(["'`“]|--)/.test(value === written ? value : ''))
      throw new UsageError(`--check takes a command, in quotes if it has spaces. ${USAGE}`);
    else command = value.trim();
    return '';
  });
  return { words: words.trim(), command, budget };
}

/** Options count only before and after it, and `--check` is its own, as in `!prettier --check .`. */
function parseCommand(text: string): ReturnType<typeof parseOptions> | undefined {
  const [, before, command = '', after] = BARE_COMMAND.exec(text) ?? [];
  return before === undefined ? undefined : { ...parseOptions(`${before} ${after}`), command: command.trim() };
}

export function parseGoal(text: string): Goal {
  if (text.length > MAX_CHARS)
    throw new UsageError(`A goal has at most ${MAX_CHARS} characters. Put the details in a file, and name that.`);
  const { words, command, budget } = parseCommand(text) ?? parseOptions(text);
  const stray = /(?:^|\s)(--[\w-]+)/.exec(words.replace(/`[^`]*`|"[^"]*"/g, ''))?.[1];
  if (stray) {
    const known = ['check', ...Object.keys(LIMITS)].map((name) => `--${name}`).join(', ');
    throw new UsageError(`/goal has no option ${stray}, only ${known}. As a word of the task, put it in backticks.`);
  }
  const task = words || (command && `Make \`${command}\` pass.`);
  if (!task) throw new UsageError(`Say what the goal is. ${USAGE}`);
  return { task, command, budget: Object.keys(budget).length > 0 ? budget : DEFAULT_BUDGET };
}
