// The rows around the conversation: the first screen, the footer and help.
import { describeCheck, describeUse } from '../../../core/goal.ts';
import type { CommandInfo, Status } from '../../../core/session.ts';
import { oneLine } from '../../../core/text.ts';
import { grouped } from '../command-groups.ts';
import { keyList } from '../input/key-list.ts';
import { baseName, hang, padEnd, printable, truncate, widthOf } from '../terminal/layout.ts';
import { type Style, theme } from '../terminal/theme.ts';
import { meter } from './context.ts';

const dot = (): string => theme.faint(' · ');

export function bannerRows(instructionFiles: string[], width: number): string[] {
  const keys = [
    ['/', 'commands'],
    ['?', 'keys'],
    ['shift+tab', 'plan'],
    ['ctrl+j', 'new line'],
  ].map(([key, meaning]) => `${key} ${theme.faint(meaning as string)}`);
  while (keys.length > 1 && widthOf(keys.join(dot())) > width - 6) keys.splice(-2, 1);
  const following =
    instructionFiles.length > 0 ? `${dot()}${theme.faint(`following ${printable(instructionFiles.join(', '))}`)}` : '';
  return [
    '',
    ...hang(
      `${theme.accent('╭─╮  ')} `,
      `${theme.strong('Oxbow')} ${theme.faint(VERSION)}${following}`,
      width,
      `${theme.accent('│ │  ')} `,
    ),
    ...hang(`${theme.accent('╯ ╰──')} `, keys.join(dot()), width),
  ];
}

function modeLabel({ mode }: Status): string {
  if (mode.plan) return theme.plan(theme.strong('plan'));
  const styles: Record<string, Style> = {
    'read-only': theme.accent,
    ask: theme.good,
    auto: theme.good,
    full: theme.warning,
  };
  return (styles[mode.permission] ?? theme.accent)(mode.permission);
}

/** Of the folder's own name and its branch, this much is worth a second row. */
const FOLDER_WIDTH = 24;

/** Mode, model and folder on the left, context and speed on the right. A narrow terminal gets two rows. */
export function footerRows(status: Status, width: number): string[] {
  const { model, effort, cwd, branch, tokensPerSecond } = status;
  const name = printable(model?.endsWith('.gguf') ? (model.split(/[\\/]/).at(-1) as string) : (model ?? 'no model'));
  const left = `${modeLabel(status)}${dot()}${name}${effort ? theme.faint(` ${effort}`) : ''}`;
  const speed = tokensPerSecond ? theme.faint(`${tokensPerSecond.toFixed(tokensPerSecond < 10 ? 1 : 0)} tok/s`) : '';
  const used = meter(status);
  const right = [used, speed].filter(Boolean).join(dot());
  const withBranch = (path: string): string => printable(branch ? `${path} (${branch})` : path);
  const [whole, short] = [withBranch(cwd), withBranch(baseName(cwd))];
  const folder = (room: number): string => {
    if (widthOf(whole) > room && room < widthOf(short) + 2) return theme.faint(truncate(short, room, 'start'));
    // The tail of a folder's name says nothing, so the cut falls between two.
    return theme.faint(truncate(whole, room, 'start').replace(/^…[^\\/]+/, '…'));
  };
  const spread = (start: string, end: string): string =>
    truncate(`  ${padEnd(`${start}  `, width - 3 - widthOf(end))}${end}`.trimEnd(), width);
  const roomBefore = (end: string): number => width - widthOf(end) - 5;
  const besideModel = roomBefore(right) - widthOf(left) - 3;
  if (besideModel >= Math.min(FOLDER_WIDTH, widthOf(short)))
    return [spread(`${left}${dot()}${folder(besideModel)}`, right)];
  return [spread(left, widthOf(left) <= roomBefore(speed) ? speed : ''), spread(folder(roomBefore(used)), used)];
}

/** A goal that is under way outside a turn has come with a resumed session. */
export function goalRows({ goal }: Status, isInTurn: boolean, width: number): string[] {
  if (!goal) return [];
  const state = isInTurn ? describeUse(goal).slice(0, width < 70 ? 1 : 2) : ['goes on with your next message'];
  const tail = theme.faint(['', ...state].join(' · '));
  const check = truncate(
    printable(`${goal.command ? 'until ' : ''}${describeCheck(goal)}`),
    Math.max(8, width - 8 - widthOf(tail)),
  );
  return [truncate(`  ${theme.accent('goal')} ${check}${tail}`, width)];
}

const HELP_COLUMN = 13;

export function helpRows(commands: CommandInfo[], width: number): string[] {
  const section = (title: string, entries: [string, string][]): string[] =>
    entries.length === 0
      ? []
      : [
          '',
          `  ${theme.strong(title)}`,
          ...entries.flatMap(([name, text]) => hang(`  ${theme.accent(padEnd(name, HELP_COLUMN))} `, text, width)),
        ];
  const entryOf = ({ name, usage, description, aliases = [] }: CommandInfo): [string, string] => {
    const more = [usage, ...aliases.map((alias) => `also /${alias}`)].filter(Boolean).join(' · ');
    return [
      printable(`/${name}`),
      printable(oneLine(description, 200)) + (more && `  ${theme.faint(printable(more))}`),
    ];
  };
  const groups = grouped(commands.filter(({ isMessage }) => !isMessage));
  return [
    ...groups.flatMap((group) => section(group.title, group.commands.map(entryOf))),
    ...section('Keys', keyList(commands)),
  ].slice(1);
}
