// Displays as Markdown, which is how editors show an agent's text.
import type { DiffDisplay, Display } from '../../core/display.ts';
import { fenced } from '../../core/fences.ts';
import { formatCount, inert, plural } from '../../core/text.ts';

/** Text that stays text: no link, image or HTML can come of it. Code spans stay, as messages use them for commands. */
export const escaped = (text: string): string =>
  inert(text)
    .replace(/(?<!`)`[^`\n|]+`(?!`)|[\\`*[\]<|]|(?<![a-z\d])_/gi, (found) => (found.length > 1 ? found : `\\${found}`))
    .replaceAll('\n', '  \n');

export const block = (text: string, language?: string): string => fenced(inert(text).trimEnd(), language);

function table(rows: string[][]): string {
  const columns = rows.reduce((most, row) => Math.max(most, row.length), 1);
  const line = (cells: string[]): string => `| ${cells.join(' | ')} |`;
  const body = rows.map((row) => line(row.map((cell) => escaped(cell.replaceAll('\n', ' ')))));
  return [line(Array(columns).fill('')), line(Array(columns).fill('---')), ...body].join('\n');
}

function diff({ path, hunks, omitted }: DiffDisplay): string {
  const lines = hunks.flatMap(({ oldStart, newStart, lines }) => [`@@ -${oldStart} +${newStart} @@`, ...lines]);
  return block([path, ...lines, ...(omitted ? [`… ${plural(omitted, 'more line')}`] : [])].join('\n'), 'diff');
}

function paragraphs(display: Display): (string | false | undefined)[] {
  switch (display.kind) {
    case 'markdown':
      return [inert(display.text)];
    case 'text':
      return [/\n\s/.test(display.text) ? block(display.text) : escaped(display.text)];
    case 'output':
      return [display.text.trim() && block(display.text)];
    case 'command':
      return [block(display.command, 'sh')];
    case 'table':
      return [table(display.rows)];
    case 'todos':
      return [
        display.items.map(({ status, text }) => `- [${status === 'done' ? 'x' : ' '}] ${escaped(text)}`).join('\n'),
      ];
    case 'divider':
      return [`**${escaped(display.title)}**`, escaped(display.text)];
    case 'diff':
      return [diff(display)];
    case 'context':
      return [
        escaped(`${display.model}: ${formatCount(display.tokens)} of ${formatCount(display.window)} tokens`),
        table(Object.entries(display.parts).map(([part, tokens]) => [part, formatCount(tokens)])),
      ];
    case 'patch':
    case 'restore': {
      const { headline = '', left = [], warnings = [], hint = '' } = display.kind === 'restore' ? display : {};
      return [
        escaped(headline),
        ...display.files.map((file) => (file.diff ? diff(file.diff) : escaped(`${file.path} (${file.kind})`))),
        display.omitted > 0 && `… ${plural(display.omitted, 'more file')}`,
        ...[...left.map(({ path, why }) => `Left as it is: ${path} (${why})`), ...warnings, hint].map(escaped),
      ];
    }
  }
}

export const markdownOf = (display: Display): string => paragraphs(display).filter(Boolean).join('\n\n');
