// The rows around the conversation: the first screen, the footer and help.
import type { Display } from '../../../core/display.ts';
import type { CommandInfo, Status } from '../../../core/session.ts';
import { keyList } from '../input/key-list.ts';
import { hang, printable, truncate, widthOf } from '../terminal/layout.ts';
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

const MIN_FOLDER_WIDTH = 12;

/** Mode, model and folder on the left, context and speed on the right. A narrow terminal gets two rows. */
export function footerRows(status: Status, width: number): string[] {
  const { model, effort, cwd, branch, tokensPerSecond } = status;
  const name = printable(model?.endsWith('.gguf') ? (model.split(/[\\/]/).at(-1) as string) : (model ?? 'no model'));
  const left = `${modeLabel(status)}${dot()}${name}${effort ? theme.faint(` ${effort}`) : ''}`;
  const speed = tokensPerSecond && theme.faint(`${tokensPerSecond.toFixed(tokensPerSecond < 10 ? 1 : 0)} tok/s`);
  const right = [meter(status), speed].filter(Boolean).join(dot());
  const folder = (room: number): string =>
    theme.faint(truncate(printable(branch ? `${cwd} (${branch})` : cwd), room, 'start'));
  const spread = (start: string): string =>
    truncate(`  ${start}${' '.repeat(Math.max(2, width - 3 - widthOf(start) - widthOf(right)))}${right}`, width);
  const room = width - widthOf(right) - 5;
  const besideModel = room - widthOf(left) - 3;
  if (besideModel >= MIN_FOLDER_WIDTH) return [spread(`${left}${dot()}${folder(besideModel)}`)];
  return [truncate(`  ${left}`, width), spread(folder(room))];
}

export function helpDisplay(commands: CommandInfo[]): Display {
  const rows = commands
    .filter(({ isMessage }) => !isMessage)
    .map(({ name, usage, description, aliases = [] }) => [
      `/${name}${usage ? ` ${usage}` : ''}`,
      description + (aliases.length > 0 ? ` (also ${aliases.map((alias) => `/${alias}`).join(', ')})` : ''),
    ]);
  return { kind: 'table', rows: [...rows, [], ...keyList(commands)] };
}
