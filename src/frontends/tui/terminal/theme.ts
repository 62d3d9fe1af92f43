// The terminal's own sixteen colours, which the user has already made readable on their background.
import chalk from 'chalk';

export type Style = (text: string) => string;

if (process.env.NO_COLOR) chalk.level = 0;

export const hasColour: boolean = chalk.level > 0;

export const theme = {
  accent: chalk.cyan,
  strong: chalk.bold,
  faint: chalk.dim,
  emphasis: chalk.italic,
  struck: chalk.strikethrough,
  link: chalk.blue.underline,
  heading: chalk.bold.cyan,
  code: chalk.yellow,
  thought: chalk.dim.italic,
  good: chalk.green,
  warning: chalk.yellow,
  bad: chalk.red,
  plan: chalk.magenta,
  caret: chalk.inverse,
  selected: chalk.bold.cyan,
  /** For the parts of a chart. */
  series: [chalk.blue, chalk.magenta, chalk.yellow, chalk.cyan, chalk.green] as const,
  /** A screen's title row. */
  bar: chalk.underline,
  /** The row that the keys act on. */
  currentRow: chalk.inverse,
  /** What a search found. */
  match: chalk.black.bgYellow,
  /** The letters of a menu's entry that the query matched. */
  matchedLetters: chalk.bold.underline,
  /** A diff's rows, and the words that changed in them. */
  addedRow: chalk.green,
  removedRow: chalk.red,
  addedWords: chalk.inverse,
  removedWords: chalk.inverse,
} satisfies Record<string, Style | readonly Style[]>;

export const syntaxTheme: Record<string, Style> = {
  comment: chalk.dim.italic,
  keyword: chalk.magenta,
  string: chalk.green,
  constant: chalk.yellow,
  function: chalk.blue,
  type: chalk.cyan,
  deleted: chalk.red,
};
