// What is on the screen, as the model gets it.
import { keepEnds, oneLine } from '../../core/text.ts';
import { defused, marked } from '../../system/web/untrusted.ts';
import type { DesktopWindow, ElementRef, Tree, TreeElement } from './protocol.ts';

const MAX_NAME_CHARS = 200;
const MAX_VALUE_CHARS = 20_000;
/** For the heading, the mark and the notes. */
const FRAME_CHARS = 900;

export const fromScreen = (text: string, source: string): string => marked(defused(text), source, 'screen');

export const handleOf = ({ app, id }: DesktopWindow): string => `${app}#${id}`;

export const windowLine = (window: DesktopWindow): string =>
  `${handleOf(window)} ${JSON.stringify(oneLine(window.title, MAX_NAME_CHARS))} ${window.width}×${window.height}`;

export const labelOf = ({ role, name }: ElementRef, maxChars = MAX_NAME_CHARS): string =>
  name ? `${role} ${JSON.stringify(keepEnds(name, maxChars))}` : role;

function lineOf(element: TreeElement, number: number | undefined, room: number): string {
  const { depth, value, states } = element;
  const maxChars = Math.min(MAX_VALUE_CHARS, room >> 2);
  const parts = [
    number && `[${number}]`,
    labelOf(element, maxChars),
    value && `= ${JSON.stringify(keepEnds(value, maxChars))}`,
    states.length > 0 && `(${states.join(', ')})`,
  ];
  return ' '.repeat(depth) + parts.filter(Boolean).join(' ');
}

export interface TreeView {
  maxChars: number;
  offset?: number;
  numberOf?(element: TreeElement): number;
}

/** It fits `maxChars`, so that no cut parts the text from its mark. */
export function treeText(window: DesktopWindow, { elements, note }: Tree, view: TreeView): string {
  const { maxChars, offset = 0, numberOf } = view;
  const lines: string[] = [];
  let room = maxChars - FRAME_CHARS;
  for (const element of elements.slice(offset)) {
    const line = defused(lineOf(element, numberOf?.(element), maxChars));
    room -= line.length + 1;
    if (room < 0 && lines.length > 0) break;
    lines.push(line);
  }
  const next = offset + lines.length;
  const more =
    next < elements.length && `More: desktop_tree ${JSON.stringify({ window: handleOf(window), offset: next })}`;
  return [fromScreen([windowLine(window), ...lines].join('\n'), window.app), note, more].filter(Boolean).join('\n');
}
