// A test run in words. It is a pass only when the runner ended well and counted a test that passed.
import path from 'node:path';
import type { EndedCommand } from '../../core/command.ts';
import { WAY_BACK_CHARS } from '../../core/long-output.ts';
import type { ToolOutput } from '../../core/tool.ts';
import type { Language, Project } from './detect.ts';
import { listFailures } from './failure-list.ts';
import { cargo } from './formats/cargo.ts';
import type { Findings, Format } from './formats/format.ts';
import { go } from './formats/go.ts';
import { jest, mocha, nodeTest, vitest } from './formats/node.ts';
import { pytest, unittest } from './formats/python.ts';
import type { TestPlan } from './languages/plan.ts';

export interface TestRun extends TestPlan {
  root: string;
  project: Project;
  filter?: string;
}

export const NO_TESTS = 'no tests ran';

const FORMATS: Record<Language, Format[]> = {
  Python: [pytest, unittest],
  Node: [nodeTest, vitest, jest, mocha],
  Go: [go],
  Rust: [cargo],
};
const NOTHING_FOUND = /^(No test(s| files) found|Error: No test files found|go: warning: .* matched no packages)/m;
const MISSING = /: No module named (pytest)$|([^\s:]+): (?:command not found|not found|No such file or directory)$/m;
/** Bounds the work of every pattern that reads a line. */
const MAX_LINE_CHARS = 500;
/** For the line that names the stored output, and the count of failures left out. */
const STORE_NOTE_CHARS = WAY_BACK_CHARS + 20;
const DISPLAY_CHARS = 600;

function read(output: string, { root, project }: TestRun): Findings | undefined {
  const home = path.join(root, project.folder);
  const lines = output.split('\n').map((line) => line.slice(0, MAX_LINE_CHARS));
  // A script may run several runners.
  const all = FORMATS[project.language].flatMap((format) => format(lines) ?? []);
  if (all.length === 0) return undefined;
  const sum = (key: 'passed' | 'failed' | 'skipped'): number => all.reduce((count, found) => count + found[key], 0);
  const short = (text: string): string => text.replaceAll(root + path.sep, '');
  const failures = all
    .flatMap((found) => found.failures)
    .map(({ name, place, detail }) => ({
      name: short(name),
      // Go gives a file's name without its package's folder.
      place: place && short(project.language === 'Go' ? place : path.resolve(home, place)),
      detail: detail.map(short),
    }));
  return { passed: sum('passed'), failed: sum('failed'), skipped: sum('skipped'), failures };
}

function countsOf({ failed, passed, skipped }: Findings): string {
  const counts = Object.entries({ failed, passed, skipped }).filter(([, count]) => count > 0);
  return counts.map(([name, count]) => `${count} ${name}`).join(', ');
}

export function verdictOf(run: TestRun, ended: EndedCommand, maxChars: number): ToolOutput {
  const { exitCode, stopped, output } = ended;
  const found = read(output, run);
  const caveats = [run.caveat, !ended.isWhole && 'The output was too long to read whole, so counts may be short'];
  const note = (...parts: (string | false | undefined)[]): string =>
    [...parts, ...caveats, `Command: ${run.command.slice(0, 200)}`].filter(Boolean).join('. ');
  const withOutput = (summary: string, text: string, isError = true): ToolOutput => ({
    ...ended.plain(note(text), maxChars),
    summary,
    isError,
  });

  if (stopped) return withOutput('stopped', `${stopped}, so the tests did not finish`);
  if (found?.failed && found.failures.length > 0) {
    const summary = countsOf(found);
    const list = listFailures(found.failures, maxChars - note(summary).length - STORE_NOTE_CHARS);
    const text = `${list.text}\n[${note(summary)}]`;
    const display = { kind: 'output', text: listFailures(found.failures, DISPLAY_CHARS).text } as const;
    return { text, stored: list.isWhole ? undefined : [ended.store()], summary, display, isError: true };
  }
  const missing = !found && exitCode !== 0 && MISSING.exec(output.slice(-2000));
  if (missing) {
    const name = missing[1] ?? missing[2];
    return withOutput(`${name} is missing`, `No tests ran: ${name} is not installed. Install it first`);
  }
  // Python's runners exit with 5 when they find nothing.
  const isEmpty = found ? found.passed + found.failed === 0 && (exitCode === 0 || exitCode === 5) : false;
  if (isEmpty || (!found && NOTHING_FOUND.test(output))) {
    const cause = run.filter ? `No test that can run has "${run.filter}" in its name` : 'No tests found';
    const skipped = !run.filter && found?.skipped && `All ${found.skipped} tests were skipped`;
    return { text: note(skipped || cause, 'This is not a pass'), summary: NO_TESTS, isError: true };
  }
  if (exitCode !== 0 || found?.failed) {
    const counts = found && countsOf(found);
    return withOutput(`exit ${exitCode}`, `The run failed with exit ${exitCode}${counts ? ` (${counts})` : ''}`);
  }
  if (!found) return withOutput('exit 0, no count', 'Exit 0, but with no count of tests: see whether any ran', false);
  return { text: note(countsOf(found)), summary: countsOf(found) };
}
