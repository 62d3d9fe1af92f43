// The calls that one script has made, in few words.
import type { Display, PatchedFile } from '../../core/display.ts';
import type { CallReport } from '../../core/session.ts';
import { oneLine, plural } from '../../core/text.ts';
import type { NestedResult } from '../../core/tool.ts';

const MAX_LINES = 40;
const MAX_NAMES = 4;
const MAX_FILES = 20;

interface Made extends CallReport {
  /** It ran, and only read. */
  isLook: boolean;
}

function lineOf({ name, subject, outcome, summary }: Made): string {
  const result = outcome === 'ok' ? summary : [outcome, summary].filter(Boolean).join(': ');
  return oneLine(`${name} ${oneLine(subject, 120)}${result ? ` (${result})` : ''}`, 300);
}

export class Ledger {
  readonly #made: Made[] = [];
  readonly #files: PatchedFile[] = [];

  add({ report: { display, ...report }, effects }: NestedResult): void {
    if (report.outcome === 'cancelled' && effects.length === 0) return;
    const isLook = report.outcome === 'ok' && effects.every(({ kind }) => kind === 'read');
    this.#made.push({ ...report, isLook });
    if (display?.kind === 'patch') this.#files.push(...display.files);
    if (display?.kind !== 'diff') return;
    const { path, added, removed, hunks } = display;
    const isNew = hunks.every(({ lines }) => lines.every((line) => line.startsWith('+')));
    this.#files.push({ path, kind: isNew ? 'added' : 'changed', added, removed, diff: display });
  }

  /** For the user: "read ×100, edit ×2, 1 denied". */
  summary(): string {
    const counts = new Map<string, number>();
    for (const { name } of this.#made) counts.set(name, (counts.get(name) ?? 0) + 1);
    const named = [...counts].map(([name, count]) => (count > 1 ? `${name} ×${count}` : name));
    const denied = this.#made.filter(({ outcome }) => outcome === 'denied').length;
    const calls = named.length > MAX_NAMES ? [plural(this.#made.length, 'call')] : named;
    return [...calls, ...(denied > 0 ? [`${denied} denied`] : [])].join(', ');
  }

  async changes(): Promise<Display | undefined> {
    if (this.#files.length === 0) return undefined;
    const { shareLimits, STORED_LIMITS } = await import('../../core/diff.ts');
    const files = shareLimits(this.#files.slice(0, MAX_FILES), STORED_LIMITS);
    return { kind: 'patch', files, omitted: this.#files.length - files.length };
  }

  /** After a failure. A run of reads takes one line, so that what changed something is named. */
  listing(): string {
    const runs: Made[][] = [];
    for (const call of this.#made) {
      const run = runs.at(-1);
      if (call.isLook && run?.[0]?.isLook && run[0].name === call.name) run.push(call);
      else runs.push([call]);
    }
    const lines = runs.flatMap((run) =>
      run.length > 3 ? `${run.length} calls up to ${lineOf(run.at(-1) as Made)}` : run.map(lineOf),
    );
    if (lines.length > MAX_LINES) {
      const count = lines.length - MAX_LINES;
      lines.splice(MAX_LINES / 2, count, `… and ${count} more …`);
    }
    return lines.length > 0 ? `Calls made, whose effects stand:\n- ${lines.join('\n- ')}` : 'It had made no calls.';
  }

  /** After a success: the script may have caught a failure, or never have awaited it. */
  warning(): string {
    const failed = this.#made.filter(({ outcome }) => outcome !== 'ok');
    const [first] = failed;
    return first
      ? `[${failed.length} of ${plural(this.#made.length, 'call')} did not succeed, first ${lineOf(first)}]`
      : '';
  }
}
