// Tool calls as the protocol describes them.
import { homedir } from 'node:os';
import path from 'node:path';
import type { ToolCall, ToolCallContent, ToolCallLocation, ToolKind } from '@agentclientprotocol/sdk';
import { type DiffDisplay, type DiffHunk, type Display, diffsIn } from '../../core/display.ts';
import type { CallHead } from '../../core/question.ts';
import type { CallReport } from '../../core/session.ts';
import { inert, keepEnds, oneLine, plural } from '../../core/text.ts';
import { block, escaped, markdownOf } from './markdown.ts';

export const MAX_OUTPUT_CHARS = 16_000;

const TOOLS_BY_KIND: Partial<Record<ToolKind, string[]>> = {
  read: ['read', 'read_output', 'git_status', 'git_diff'],
  edit: ['write', 'edit', 'apply_patch', 'mkdir'],
  delete: ['delete'],
  move: ['move'],
  search: ['grep', 'glob', 'codebase_search', 'recall'],
  execute: ['bash', 'run_tests', 'run_code', '!'],
  think: ['think', 'todo', 'task'],
  fetch: ['web_fetch', 'web_search'],
  switch_mode: ['enter_plan_mode', 'exit_plan_mode'],
};
const KINDS = new Map(
  Object.entries(TOOLS_BY_KIND).flatMap(([kind, names]) => names.map((name) => [name, kind as ToolKind])),
);
const SUBJECT_IS_A_PATH = ['read', 'write', 'edit', 'delete', 'mkdir'];

const absolute = (cwd: string, shown: string): string =>
  shown.startsWith('~/') ? path.join(homedir(), shown.slice(2)) : path.resolve(cwd, shown);

export const textContent = (text: string): ToolCallContent[] =>
  text ? [{ type: 'content', content: { type: 'text', text } }] : [];

export function headOf({ id, name, subject, args }: CallHead, cwd: string): ToolCall {
  const line = Number.isInteger(args.offset) && Number(args.offset) > 0 ? Number(args.offset) : undefined;
  return {
    toolCallId: id,
    name,
    title: inert(name === 'bash' && subject ? subject : `${name} ${oneLine(subject, 200)}`.trim()),
    kind: KINDS.get(name) ?? 'other',
    locations: subject && SUBJECT_IS_A_PATH.includes(name) ? [{ path: absolute(cwd, subject), line }] : undefined,
    rawInput: args,
  };
}

function sideOf({ lines }: DiffHunk, without: '+' | '-'): string {
  return lines.map((line) => (line[0] === without ? '' : `${line.slice(1)}\n`)).join('');
}

/** One for each hunk, so that a small change to a large file stays a small message. */
function hunksOf(diff: DiffDisplay, cwd: string): ToolCallContent[] {
  const file = absolute(cwd, diff.path);
  const hunks = diff.hunks.map((hunk): ToolCallContent => {
    return { type: 'diff', path: file, oldText: sideOf(hunk, '+') || null, newText: sideOf(hunk, '-') };
  });
  return [...hunks, ...textContent(diff.omitted ? `… ${plural(diff.omitted, 'more line')}` : '')];
}

export function contentOf(display: Display | undefined, cwd: string): ToolCallContent[] {
  if (display?.kind === 'diff') return hunksOf(display, cwd);
  if (display?.kind !== 'patch') return textContent(display ? markdownOf(display) : '');
  const rest = display.files.flatMap((file) => {
    if (file.movedFrom) return `${file.movedFrom} → ${file.path}`;
    return file.diff && file.kind !== 'deleted' ? [] : `${file.path} (${file.kind})`;
  });
  if (display.omitted > 0) rest.push(`… ${plural(display.omitted, 'more file')}`);
  return [...diffsIn(display).flatMap((diff) => hunksOf(diff, cwd)), ...textContent(escaped(rest.join('\n')))];
}

/** The first changed line of each file. */
export function locationsOf(display: Display | undefined, cwd: string): ToolCallLocation[] | undefined {
  const locations = diffsIn(display).map(({ path: shown, hunks: [first] }) => ({
    path: absolute(cwd, shown),
    line: first && first.newStart + first.lines.findIndex((line) => line[0] !== ' '),
  }));
  return locations.length > 0 ? locations : undefined;
}

/** What the user sees of a finished call. */
export function resultOf(
  { outcome, summary, display, text }: CallReport & { text: string },
  cwd: string,
): ToolCallContent[] {
  const isUnrun = outcome === 'denied' || (outcome === 'cancelled' && !display);
  if (isUnrun) return textContent(escaped(summary ?? text));
  // The display of an output holds only its last lines.
  if (display && (display.kind !== 'output' || !text)) return contentOf(display, cwd);
  return textContent(text ? block(keepEnds(text, MAX_OUTPUT_CHARS)) : escaped(summary ?? ''));
}
