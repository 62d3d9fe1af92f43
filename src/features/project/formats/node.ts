import { fileURLToPath } from 'node:url';
import { attempt } from '../../../core/errors.ts';
import { captures, type Failure, type Format, sections, total, without } from './format.ts';

const FRAME = /^\s*(at |❯ )/;
/** The lines of source, and the caret, that runners print around a failure. */
const CODE_FRAME = /^\s*>?\s*\d*\s?\|/;
const SCRIPT = /\.[cm]?[jt]sx?$/;

/** Node names an ES module by its URL. */
const asPath = (place: string): string => attempt(() => fileURLToPath(place)) ?? place;

/** The first stack frame in the project's own code. */
function placeIn(frames: string[]): string | undefined {
  const own = without(frames, /node_modules|\bnode:/);
  const place = captures(own, /(?:\(|^\s*(?:at (?:async )?|❯ (?:\S+ )?)?)([^()]+?:\d+):\d+\)?(?: \{)?$/)[0];
  return place && asPath(place);
}

function failureOf(name: string, body: string[]): Failure {
  const frames = body.filter((line) => FRAME.test(line));
  const first = body.findIndex((line) => FRAME.test(line));
  return { name, place: placeIn(frames), detail: without(first < 0 ? body : body.slice(0, first), CODE_FRAME) };
}

/** A file that cannot load fails with no message. Its error is in what it printed just before. */
function loadError(lines: string[], before: number): string[] {
  const printed = lines.slice(Math.max(0, before - 40), before).map((line) => line.replace(/^# /, ''));
  const error = printed.findLastIndex((line) => /^\w*Error\b/.test(line));
  const source = printed.slice(0, Math.max(error, 0)).findLast((line) => /^(file:|\/).*:\d+$/.test(line));
  return error < 0 ? [] : [printed[error] ?? '', ...(source ? [asPath(source)] : [])];
}

function tapFailures(lines: string[]): Failure[] {
  const starts = lines.flatMap((line, at) => (/^\s*not ok \d+ - /.test(line) ? at : []));
  return sections(lines, /^\s*not ok \d+ - (.*)/, /^\s*\.\.\.$/).flatMap(({ title, body }, index) => {
    const fields = sections(body, new RegExp(`^${/^ */.exec(body[0] ?? '')?.[0]}(\\w+:.*)`), /^(?!)/);
    function field(name: string): string[] {
      const { title: head = '', body: rest = [] } = fields.find((found) => found.title.startsWith(`${name}:`)) ?? {};
      return rest.length > 0 ? rest : captures([head], /: ['"`]?(.*?)['"`]?$/);
    }
    if (/ # TODO/.test(title) || field('failureType')[0] === 'subtestsFailed') return [];
    const cause = field('exitCode').length > 0 ? loadError(lines, starts[index] ?? 0) : [];
    const place = placeIn([...field('stack'), ...field('location')]);
    return { name: title.replace(/\\([#\\])/g, '$1'), place, detail: cause.length > 0 ? cause : field('error') };
  });
}

function specFailures(lines: string[]): Failure[] {
  const listed = lines.slice(lines.indexOf('✖ failing tests:'));
  return sections(listed, /^test at (.*):\d+$/, /^(?!)/).flatMap(({ title, body: [head = '', ...body] }) => {
    if (/ # /.test(head.replace(/.*ms\)/, ''))) return [];
    const failure = failureOf(head.replace(/^✖ | \([\d.]+ms\)$/g, ''), body);
    const cause = body[0]?.trim() === "'test failed'" ? loadError(lines, lines.indexOf(head)) : [];
    return { ...failure, place: failure.place ?? title, detail: cause.length > 0 ? cause : failure.detail };
  });
}

/** Node counts a file in which no test ran as a test that passed. A suite may have a file's name too. */
function filesWithoutTests(lines: string[]): number {
  const suites = new Set(captures(lines, /^▶ (.*)/));
  return lines.filter((line, at) => {
    const name = /^(?:ok \d+ -|✔) (.*?)(?: \([\d.]+ms\))?$/.exec(line)?.[1] ?? '';
    const isSuite = suites.has(name) || /^ +1\.\./.test(lines[at - 1] ?? '');
    return SCRIPT.test(name) && !/^[^/]* /.test(name) && !isSuite;
  }).length;
}

export const nodeTest: Format = (lines) => {
  const summary = captures(lines, /^[#ℹ] ((?:pass|fail|cancelled|skipped|todo) \d+)$/);
  if (summary.length === 0) return undefined;
  return {
    passed: Math.max(0, total(summary, /pass (\d+)/g) - filesWithoutTests(lines)),
    failed: total(summary, /(?:fail|cancelled) (\d+)/g),
    skipped: total(summary, /(?:skipped|todo) (\d+)/g),
    failures: [...tapFailures(lines), ...specFailures(lines)],
  };
};

function counts(summary: string[], failures: Failure[]): ReturnType<Format> {
  if (summary.length === 0) return undefined;
  return {
    passed: total(summary, /(\d+) pass/g),
    // A file that cannot load is no test to these runners.
    failed: Math.max(total(summary, /(?<!expected )(\d+) fail/g), failures.length),
    skipped: total(summary, /(\d+) (?:skipped|todo|pending)/g),
    failures,
  };
}

export const vitest: Format = (lines) => {
  const failures = sections(lines, /^ FAIL {2}(.*?)(?: \[ .* \])?$/, /^⎯/).map(({ title, body }) =>
    failureOf(title, body),
  );
  // Tests that failed alike are listed together, above one error.
  for (let at = failures.length - 2; at >= 0; at--) {
    const [failure, next] = failures.slice(at, at + 2);
    if (failure?.detail.length === 0) Object.assign(failure, { place: next?.place, detail: next?.detail });
  }
  return counts(captures(lines, /^ +Tests {2}(\d.*|no tests)/), failures);
};

export const jest: Format = (lines) => {
  const repeated = lines.indexOf('Summary of all failing tests');
  const found = sections(lines.slice(repeated + 1), /^ {2}● (?!Console$)(.*)/, /^(PASS|FAIL|Test Suites:) |^ {2}● /);
  const failures = found.map(({ title, body }) => failureOf(title, body));
  return counts(captures(lines, /^Tests: +(\d.*)/), failures);
};

export const mocha: Format = (lines) => {
  const summary = captures(lines, /^ {2}(\d+ (?:passing|pending|failing))(?: \(\w+\))?$/);
  const listed = lines.slice(lines.findIndex((line) => /^ {2}\d+ failing$/.test(line)));
  const failures = sections(listed, /^ {2}\d+\) (.*)/, /^(?!)/).map(({ title, body }) => {
    // The name takes a line for each suite, and ends with a colon.
    const rest = title.endsWith(':') ? 0 : body.findIndex((line) => line.endsWith(':')) + 1;
    const name = [title, ...body.slice(0, rest)].map((part) => part.trim()).join(' > ');
    return failureOf(name.slice(0, -1), body.slice(rest));
  });
  return counts(summary, failures);
};
