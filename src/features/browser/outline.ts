// A page's accessibility tree as few lines: no wrappers, and a reference only where there is something to act on.
import { HIDDEN } from './cookies.ts';

export interface AriaNode {
  role: string;
  name?: string;
  text?: string;
  ref?: string;
  url?: string;
  cursor?: string;
  placeholder?: string;
  children?: (AriaNode | string)[];
  [state: string]: unknown;
}

export interface OutlineOptions {
  origin: string;
  isSecret(value: string): boolean;
  /** By reference: the frames whose content is left out, with their hosts. */
  closedFrames: Map<string, string>;
}

const CONTROL =
  /^(button|link|textbox|searchbox|checkbox|radio|combobox|listbox|option|menuitem\w*|slider|spinbutton|switch|tab|treeitem|iframe)$/;
const WRAPPER =
  /^(generic|text|paragraph|list|group|rowgroup|cell|gridcell|columnheader|rowheader|strong|emphasis|code|time|separator)$/;
const STATES = ['checked', 'disabled', 'expanded', 'pressed', 'selected', 'invalid', 'required'];
const MAX_LINK_CHARS = 200;
const MAX_JOINED_CHARS = 300;

export const nodesIn = (nodes: (AriaNode | string)[] = []): AriaNode[] =>
  nodes.flatMap((node) => (typeof node === 'string' ? [] : [node, ...nodesIn(node.children)]));

export const labelOf = ({ role, name }: AriaNode): string => (name ? `${role} ${JSON.stringify(name)}` : role);

function headOf(node: AriaNode, hasRef: boolean, origin: string): string {
  const { role, ref, url = '', placeholder, name } = node;
  const states = STATES.flatMap((state) => (node[state] === 'mixed' ? 'mixed' : node[state] ? state : []));
  const link = url.startsWith(`${origin}/`) ? url.slice(origin.length) : url;
  const hint = placeholder && placeholder !== name && `(${placeholder})`;
  // A row's name repeats its cells.
  const label = role === 'row' ? role : labelOf(node);
  return [label, hasRef && ref && `[${ref}]`, ...states, hint, link.length <= MAX_LINK_CHARS && link]
    .filter(Boolean)
    .join(' ');
}

function linesOf(node: AriaNode | string, options: OutlineOptions): string[] {
  if (typeof node === 'string') return [options.isSecret(node) ? HIDDEN : node];
  const { role, name, text, ref = '', children = [] } = node;
  const closed = options.closedFrames.get(ref);
  if (closed) return [`iframe of ${closed}, a site that is not approved`];
  const hasRef = CONTROL.test(role) || node.cursor === 'pointer';
  const isField = /^(textbox|searchbox|spinbutton|combobox)$/.test(role);
  const inner = [...(text ? [text] : []), ...children].flatMap((child) =>
    typeof child === 'string' && !isField ? child : linesOf(child, options),
  );
  if (!hasRef && WRAPPER.test(role)) {
    const isCell = /cell|header/.test(role);
    if (name && !isCell) return [name, ...inner];
    const lines = inner.length > 0 || !name ? inner : [name];
    return isCell || role === 'paragraph' ? [lines.map((line) => line.trim()).join(' ')] : lines;
  }
  const head = headOf(node, hasRef, options.origin);
  if (inner.length === 0 || inner.join(' ') === name) return hasRef || name ? [head] : [];
  const joined = inner.join(role === 'row' ? ' | ' : ', ');
  const isFlat = inner.every((line) => !line.startsWith(' '));
  if (inner.length === 1 || role === 'row' || (isFlat && joined.length <= MAX_JOINED_CHARS)) {
    return [role === 'listitem' && !hasRef ? `- ${joined}` : `${head}: ${joined}`];
  }
  return [head, ...inner.map((line) => ` ${line}`)];
}

export const outline = (tree: AriaNode[], options: OutlineOptions): string[] =>
  tree.flatMap((node) => linesOf(node, options)).filter(Boolean);

/** The lines that have gone and come, unless the whole is about as short. */
export function changes(before: string[], after: string[]): string[] | undefined {
  const without = (lines: string[], others: string[]): string[] => {
    const counts = new Map<string, number>();
    for (const line of others) counts.set(line, (counts.get(line) ?? 0) + 1);
    return lines.filter((line) => (counts.set(line, (counts.get(line) ?? 0) - 1).get(line) ?? 0) < 0);
  };
  const all = [
    ...without(before, after).map((line) => `Gone: ${line.trim()}`),
    ...without(after, before).map((line) => `New: ${line.trim()}`),
  ];
  const isReordered = all.length === 0 && before.join('\n') !== after.join('\n');
  return isReordered || all.join().length > after.join().length * 0.7 ? undefined : all;
}
