// How full the model's window is: the footer's meter, and the breakdown of /context.
import { type ContextUse, describeReduction, type Reduction, type WindowSource } from '../../../core/context-use.ts';
import type { ContextDisplay } from '../../../core/display.ts';
import type { Status } from '../../../core/session.ts';
import { formatCount, plural } from '../../../core/text.ts';
import { hang, printable, truncate, wrap } from '../terminal/layout.ts';
import { type Style, theme } from '../terminal/theme.ts';

const METER_CELLS = 8;
/** The meter warns from this share of the limit on. */
const WARNING_SHARE = 0.8;
const MAX_BAR_CELLS = 72;
const COMPACTIONS_SHOWN = 5;

const SOURCES: Record<Exclude<WindowSource, 'assumed'>, string> = {
  setting: 'is from your settings or the model’s preset',
  server: 'is the one that the model is running with',
  learned: 'was learned from a request that did not fit',
  catalogue: 'is from Oxbow’s list of models',
};

/** Each has its own mark, so that the bar reads without colour too. */
const LOOKS: Record<keyof ContextUse['parts'] | 'free' | 'reserve', [label: string, mark: string, style: Style]> = {
  system: ['System prompt', '█', theme.series[0]],
  tools: ['Tools', '▓', theme.series[1]],
  instructions: ['Instructions', '▒', theme.series[2]],
  messages: ['Messages', '■', theme.series[3]],
  results: ['Tool results', '▤', theme.series[4]],
  free: ['Free', '·', theme.faint],
  reserve: ['Reply reserve', '░', theme.faint],
};

function percentOf(tokens: number, whole: number): string {
  const percent = Math.round((100 * tokens) / whole);
  return percent === 0 && tokens > 0 ? '<1%' : `${percent}%`;
}

export function meter({ contextTokens: tokens, contextWindow: window, contextLimit }: Status): string {
  if (!window) return theme.faint(`${formatCount(tokens)} tokens`);
  const filled = Math.min(METER_CELLS, Math.round((METER_CELLS * tokens) / window));
  const isNear = tokens >= (contextLimit ?? window) * WARNING_SHARE;
  const label = ` ${percentOf(tokens, window)} of ${formatCount(window)}`;
  const [used, free] = ['▰'.repeat(filled), theme.faint('▱'.repeat(METER_CELLS - filled))];
  return isNear ? theme.warning(used) + free + theme.warning(label) : theme.faint(used) + free + theme.faint(label);
}

/** Whole cells that add up to `cells`. Whatever is not nothing gets one at least. */
function shareCells(sizes: number[], cells: number): number[] {
  const whole = sizes.reduce((sum, size) => sum + size);
  const counts = sizes.map((size) => (size > 0 ? Math.max(1, Math.round((cells * size) / whole)) : 0));
  const largest = Math.max(...counts);
  counts[counts.indexOf(largest)] = Math.max(1, largest + cells - counts.reduce((sum, count) => sum + count));
  return counts;
}

function historyRows(reductions: Reduction[], hasSummary: boolean, width: number): string[] {
  const compactions = reductions.filter(({ how }) => how === 'summary' || how === 'trim');
  const prunes = reductions.filter(({ how }) => how === 'prune');
  if (compactions.length + prunes.length === 0)
    return wrap(theme.faint('Nothing has been compacted or pruned.'), width);
  const freed = prunes.reduce((sum, { before, after }) => sum + before - after, 0);
  const earlier = compactions.length - COMPACTIONS_SHOWN;
  const items = [
    ...(prunes.length > 0 ? [`Pruned old tool results: ${formatCount(Math.max(0, freed))} tokens freed`] : []),
    ...(earlier > 0 ? [plural(earlier, 'earlier compaction')] : []),
    ...compactions.slice(-COMPACTIONS_SHOWN).flatMap((reduction) => describeReduction(reduction) ?? []),
  ];
  return [
    ...wrap(`So far: ${plural(compactions.length, 'compaction')}, ${plural(prunes.length, 'prune')}`, width),
    ...items.flatMap((item) => hang('· ', item, width).map((row) => theme.faint(row))),
    ...(hasSummary ? wrap(`/context summary ${theme.faint('shows the latest summary.')}`, width) : []),
  ];
}

export function contextRows(display: ContextDisplay, width: number): string[] {
  const { model, tokens: used, window, source, limit, parts, reductions, hasSummary } = display;
  const isAssumed = source === 'assumed';
  const rest = { free: Math.max(0, limit - used), reserve: Math.max(0, window - Math.max(limit, used)) };
  const sizes = Object.entries(isAssumed ? parts : { ...parts, ...rest }) as [keyof typeof LOOKS, number][];
  const cells = shareCells(
    sizes.map(([, tokens]) => tokens),
    Math.min(MAX_BAR_CELLS, width),
  );
  const marks = (part: keyof typeof LOOKS, count = 0): string => LOOKS[part][2](LOOKS[part][1].repeat(count));
  const legend = sizes.map(([part, tokens]) => {
    const share = isAssumed ? '' : theme.faint(percentOf(tokens, window).padStart(6));
    return truncate(`${marks(part, 1)} ${LOOKS[part][0].padEnd(14)}${formatCount(tokens).padStart(5)}${share}`, width);
  });
  const amount = isAssumed
    ? `${formatCount(used)} tokens`
    : `${formatCount(used)} of ${formatCount(window)} tokens (${percentOf(used, window)})`;
  const when = used > limit ? 'before its next request' : `past ${formatCount(limit)}`;
  const note = isAssumed
    ? 'The window’s size is not known. Oxbow learns it when a request does not fit, or from context_window in the settings.'
    : `The window of ${window.toLocaleString('en')} ${SOURCES[source]}. Oxbow makes room ${when}.`;
  return [
    ...wrap(`${theme.strong(amount)}${theme.faint(` · ${printable(model)}`)}`, width),
    ...(isAssumed ? [] : [truncate(sizes.map(([part], at) => marks(part, cells[at])).join(''), width)]),
    '',
    ...legend,
    '',
    ...wrap(note, width).map((row) => theme.faint(row)),
    '',
    ...historyRows(reductions, hasSummary, width),
  ];
}
