// Cron expressions, time zones and time limits.
import { Cron } from 'croner';
import { attempt, messageOf, UsageError } from '../../core/errors.ts';
import { oneLine } from '../../core/text.ts';
import { MAX_TIMEOUT_S } from './automations.ts';

export interface Timing {
  cron: string;
  timeZone: string;
}

const CRON_HELP =
  "Give five fields in quotes (minute, hour, day, month, weekday), such as '30 7 * * mon-fri', or @daily.";
const UNIT_SECONDS: Record<string, number> = { s: 1, m: 60, h: 3600 };

/** As in Vixie cron, a job with no wildcard in its time runs once in an hour that the clocks skip or repeat. */
const cronOf = ({ cron, timeZone }: Timing): Cron =>
  new Cron(cron, { timezone: timeZone, mode: '5-part', fixedTimeRule: 'no-wildcard' });

/** The first time after `after`, in ISO 8601. */
export function nextTime(timing: Timing, after: number): string {
  const refusal = (why: string): UsageError => new UsageError(`"${oneLine(timing.cron, 60)}" ${why}. ${CRON_HELP}`);
  // croner would read a colon as a single date.
  if (!/^(?:@\w+|[^\s:]+(?: [^\s:]+){4})$/.test(timing.cron)) throw refusal('is not a cron expression');
  let next: Date | null;
  try {
    next = cronOf(timing).nextRun(new Date(after));
  } catch (error) {
    throw refusal(`cannot be used: ${messageOf(error).replace(/^Cron\w+: |\.$/g, '')}`);
  }
  if (!next) throw refusal('names a day that never comes');
  return next.toISOString();
}

export const describeCron = (timing: Timing): string =>
  cronOf(timing).describe()?.replace(/^At e/, 'E').replace(/\.$/, '') ?? timing.cron;

/** The zone's own spelling. Without `typed`, this machine's zone. */
export function timeZoneOf(typed?: string): string {
  // They read as zones, but "EST" has no summer time and "BST" is Bangladesh's.
  const isAbbreviation = typed !== undefined && /^(?!UTC$|GMT$)[a-z]{3}$/i.test(typed);
  const zone = attempt(() => new Intl.DateTimeFormat('en', { timeZone: typed }).resolvedOptions().timeZone);
  if (zone && zone !== 'Etc/Unknown' && !isAbbreviation) return zone;
  const fault = typed === undefined ? 'This machine’s time zone is unknown' : `"${oneLine(typed, 60)}" is no time zone`;
  throw new UsageError(`${fault}. Give --tz a name such as Europe/Berlin, America/New_York or UTC.`);
}

export function timeoutOf(typed: string): number {
  const [, count = '', unit = ''] = /^(\d+(?:\.\d+)?) *(s|m|h)(?:ec|in)?$/.exec(typed.trim().toLowerCase()) ?? [];
  const seconds = Math.round(Number(count) * (UNIT_SECONDS[unit] ?? 0));
  if (seconds >= 1 && seconds <= MAX_TIMEOUT_S) return seconds;
  throw new UsageError('--timeout takes a time with its unit, such as 90s, 45m or 2h, and at most 24h.');
}

export function formatTimeout(seconds: number): string {
  return seconds % 60 ? `${seconds}s` : seconds % 3600 ? `${seconds / 60}m` : `${seconds / 3600}h`;
}

export function formatTime(iso: string, timeZone: string): string {
  const parts = { weekday: 'short', day: 'numeric', month: 'short', hour: '2-digit', minute: '2-digit' } as const;
  return new Date(iso).toLocaleString('en-GB', { ...parts, timeZone }).replaceAll(',', '');
}
