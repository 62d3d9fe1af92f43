// Each token draws in the theme that is in force when it is called. So a token may be kept, but not what it returns.
import chalk from 'chalk';
import type { Density } from '../../../core/theme-service.ts';

export type Style = (text: string) => string;

if (process.env.NO_COLOR || process.env.TERM === 'dumb') chalk.level = 0;

export const hasColour: boolean = chalk.level > 0;

/** The terminal's own sixteen colours, which the user has already made readable on their background. */
export const TERMINAL_STYLES = {
  accent: chalk.cyan,
  strong: chalk.bold,
  faint: chalk.dim,
  /** Rules and dividers, which are not read. */
  border: chalk.dim,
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
  /** A screen's title row. */
  bar: chalk.underline,
  /** What a search found, and the one of those that the keys act on. */
  match: chalk.black.bgYellow,
  currentMatch: chalk.inverse.cyan,
  /** The letters of a menu's entry that the query matched. */
  matchedLetters: chalk.bold.underline,
  /** A diff's rows, and the words that changed in them. */
  addedRow: chalk.green,
  removedRow: chalk.red,
  addedWords: chalk.inverse,
  removedWords: chalk.inverse,
  comment: chalk.dim.italic,
  keyword: chalk.magenta,
  string: chalk.green,
  constant: chalk.yellow,
  function: chalk.blue,
  type: chalk.cyan,
};

export type Styles = Record<keyof typeof TERMINAL_STYLES, Style>;

let styles: Styles = TERMINAL_STYLES;
let density: Density = 'roomy';

export function setLook(newStyles: Styles, newDensity: Density): void {
  [styles, density] = [newStyles, newDensity];
}

export const isCompact = (): boolean => density === 'compact';

const tokens = Object.fromEntries(
  Object.keys(styles).map((name) => [name, (text: string) => styles[name as keyof Styles](text)]),
) as Styles;

export const theme = {
  ...tokens,
  /** For the parts of a chart. */
  series: [tokens.function, tokens.keyword, tokens.constant, tokens.type, tokens.string] as const,
};

export const syntaxTheme: Record<string, Style> = {
  comment: tokens.comment,
  keyword: tokens.keyword,
  string: tokens.string,
  constant: tokens.constant,
  function: tokens.function,
  type: tokens.type,
  deleted: tokens.bad,
};
