import type { CallReport } from '../../../core/session.ts';
import { baseName, hang, printable, truncate } from '../terminal/layout.ts';
import { theme } from '../terminal/theme.ts';
import { finishedCallRow } from './calls.ts';

const FOLDED_TOOLS = ['read', 'grep', 'glob', 'codebase_search'];
/** A run that names many files may wrap this far. */
const MAX_ROWS = 3;
const MAX_NAMED = 60;
const MAX_NAME_WIDTH = 40;
const UNBROKEN_SPACE = '\u00a0';

export const isFolded = (name: string): boolean => FOLDED_TOOLS.includes(name);

/** Reads and searches that followed each other and succeeded, as one line. */
export class ReadRun {
  /** By tool, in the order of their first use. */
  readonly #subjects = new Map<string, Set<string>>();
  #calls = 0;

  constructor(private readonly first: CallReport) {}

  add({ name, subject }: CallReport): void {
    this.#subjects.set(name, (this.#subjects.get(name) ?? new Set<string>()).add(subject));
    this.#calls++;
  }

  /** Whole paths where they fit on one row, and else the files' own names, as many as fit. */
  rows(width: number): string[] {
    if (this.#calls === 1) return [finishedCallRow(this.first, width)];
    let named = Math.min(MAX_NAMED, Math.max(...[...this.#subjects.values()].map(({ size }) => size)));
    let rows = this.#layOut(width, named, false);
    if (rows.length > 1) rows = this.#layOut(width, named, true);
    while (rows.length > MAX_ROWS && named > 1) {
      named = Math.floor(named * 0.8);
      rows = this.#layOut(width, named, true);
    }
    return rows;
  }

  #layOut(width: number, named: number, isShort: boolean): string[] {
    const groups = [...this.#subjects].map(([tool, subjects]) => {
      const shown = [...subjects].slice(0, named);
      const bases = shown.map(baseName);
      const names = shown.map((subject, at) => {
        const base = bases[at] as string;
        const isClear = tool === 'read' && bases.indexOf(base) === bases.lastIndexOf(base);
        if (!isShort) return printable(subject);
        return truncate(printable(isClear ? base : subject), MAX_NAME_WIDTH, tool === 'read' ? 'start' : 'end');
      });
      const more =
        subjects.size > named ? theme.faint(` and${UNBROKEN_SPACE}${subjects.size - named}${UNBROKEN_SPACE}more`) : '';
      return `${theme.strong(tool)}${UNBROKEN_SPACE}${names.join(`${theme.faint(',')} `)}${more}`;
    });
    return hang(`${theme.good('✓')} `, groups.join(theme.faint(' · ')), width).map((row) =>
      row.replaceAll(UNBROKEN_SPACE, ' '),
    );
  }
}
