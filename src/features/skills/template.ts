// Fills the placeholders of a command or a skill. What the user typed is put in last, so it is never read as one.
import { ExpectedError } from '../../core/errors.ts';
import { mentionsIn } from '../../core/markdown.ts';
import { shellWord } from '../../core/text.ts';

export interface Values {
  /** All that follows the name. */
  argument: string;
  /** What stands for a very long `argument` in prose. */
  standIn?: string;
  /** The names that the front matter gives to the arguments, in order. */
  names: string[];
  /** False where `$1` is more likely a price or part of an example. */
  hasPositions: boolean;
  /** Such as `CLAUDE_SKILL_DIR`. */
  variables: Record<string, string | undefined>;
}

export interface Filled {
  text: string;
  commands: string[];
  /** The `@paths` that the template itself names. */
  mentions: string[];
}

const INLINE_COMMAND = /^[ \t]*```![ \t]*\n([\s\S]*?)\n[ \t]*```|(?<=^|\s)!`([^`\n]+)`/gm;
const PLACEHOLDER = String.raw`\$(?:ARGUMENTS\[(\d+)\]|(\d)(?![.,]?\d|\w)|\{(\w+)\}|([A-Za-z_]\w*))`;
const IN_PROSE = new RegExp(String.raw`(\\?)${PLACEHOLDER}`, 'g');
const IN_SHELL = new RegExp(String.raw`(\\[^'$]|\\\$|\$\(|['"()${'`'}])|${PLACEHOLDER}`, 'g');
const EXAMPLES = /^[ \t]*```(?!!)[^\n]*\n[\s\S]*?```|'[^'\n]*'/gm;

/** Quotes hold a word together only where they enclose all of it, so "don't" is a plain word. */
const wordsOf = (argument: string): string[] =>
  Array.from(argument.matchAll(/"([^"]*)"(?!\S)|'([^']*)'(?!\S)|\S+/g), (match) => match[1] ?? match[2] ?? match[0]);

interface Value {
  text: string;
  words: string[];
  /** By `$1`, which within single quotes belongs to a program such as awk. */
  isPosition?: boolean;
}

type LookUp = (groups: (string | undefined)[]) => Value | undefined;

function lookUpIn(body: string, { argument, names, hasPositions, variables }: Values): LookUp {
  const words = wordsOf(argument);
  // Newer Claude Code counts from $0, and its older files and all other assistants from $1.
  const first = /(?<!\\)\$0(?![.,]?\d|\w)/.test(body.replace(EXAMPLES, '')) ? 0 : 1;
  const one = (text: string | undefined): Value => ({ text: text ?? '', words: text === undefined ? [] : [text] });
  return ([index, digit, braced, bare]) => {
    if (index) return one(words[Number(index)]);
    const name = braced ?? bare ?? (digit as string);
    if (/^\d$/.test(name)) {
      const word = hasPositions ? words[Number(name) - first] : undefined;
      return word === undefined ? undefined : { ...one(word), isPosition: true };
    }
    if (name === 'ARGUMENTS') return { text: argument, words };
    if (names.includes(name)) return one(words[names.indexOf(name)]);
    return Object.hasOwn(variables, name) && variables[name] ? one(variables[name]) : undefined;
  };
}

/** Each value is quoted for its place, so that it stays text. */
function fillCommand(template: string, lookUp: LookUp): string {
  const open: string[] = [];
  return template.replace(IN_SHELL, (whole: string, mark: string | undefined, ...groups: string[]) => {
    const within = open.at(-1);
    if (mark) {
      if (within === (mark === ')' ? '(' : mark) && mark !== '(') open.pop();
      else if (within === "'" || mark.startsWith('\\') || mark === ')') return whole;
      else if (within !== '"' || mark === '$(' || mark === '`') open.push(mark.at(-1) as string);
      return whole;
    }
    const value = lookUp(groups);
    if (!value || (within === "'" && value.isPosition)) return whole;
    const isPlain = value.words.every((word) => shellWord(word) === word) && !value.text.includes('\n');
    if (!isPlain && (open.includes('`') || template.includes('<<')))
      throw new ExpectedError('This command cannot safely take an argument with spaces or special characters.');
    const text = value.words.length === 1 ? (value.words[0] as string) : value.text;
    if (within === "'") return text.replaceAll("'", "'\\''");
    return within === '"' ? text.replace(/["$`\\]/g, '\\$&') : value.words.map(shellWord).join(' ');
  });
}

/** `wordCommand` gives what stands in the text for an inline command. */
export function fillTemplate(body: string, values: Values, wordCommand: (command: string) => string): Filled {
  const lookUp = lookUpIn(body, values);
  const fillProse = (text: string): string =>
    text.replace(IN_PROSE, (whole: string, backslash: string, ...groups: string[]) => {
      const value = lookUp(groups);
      if (backslash) return value || groups[1] ? whole.slice(1) : whole;
      return value?.text === values.argument ? (values.standIn ?? value.text) : (value?.text ?? whole);
    });
  const commands = new Set<string>();
  let text = '';
  let end = 0;
  for (const { 0: whole, 1: block, 2: inline, index } of body.matchAll(INLINE_COMMAND)) {
    const command = fillCommand(block ?? inline ?? '', lookUp).trim();
    if (command) commands.add(command);
    text += fillProse(body.slice(end, index)) + wordCommand(command);
    end = index + whole.length;
  }
  const mentions = mentionsIn(body).map(
    (word) =>
      `@${fillProse(word)
        .replace(/^@/, '')
        .replace(/(?<!\\) /g, word.startsWith('"') ? ' ' : '\\ ')}`,
  );
  return { text: text + fillProse(body.slice(end)), commands: [...commands], mentions };
}
