import path from 'node:path';
import { truncate, widthOf } from '../../terminal/layout.ts';
import { theme } from '../../terminal/theme.ts';
import { oneRow } from '../names.ts';
import type { FilePane } from './file-pane.ts';
import { type Marks, markStyle } from './marks.ts';

const MAX_TABS = 9;
const MAX_LABEL_CELLS = 28;

/** The open files, and one more that is only glanced at from the tree. */
export class Tabs {
  panes: FilePane[] = [];
  active?: FilePane;
  preview?: FilePane;

  get shown(): FilePane | undefined {
    return this.preview ?? this.active;
  }

  find(file: string): FilePane | undefined {
    return [...this.panes, this.preview].find((pane) => pane?.path === file);
  }

  /** One too many closes the first. */
  open(pane: FilePane): void {
    if (!this.panes.includes(pane)) this.panes = [...this.panes, pane].slice(-MAX_TABS);
    [this.active, this.preview] = [pane, undefined];
  }

  close(isMeant: (pane: FilePane) => boolean): void {
    const at = this.active ? this.panes.indexOf(this.active) : 0;
    this.panes = this.panes.filter((pane) => !isMeant(pane));
    if (this.active && isMeant(this.active)) this.active = this.panes[at] ?? this.panes.at(-1);
    if (this.preview && isMeant(this.preview)) this.preview = undefined;
  }

  neighbour(step: 1 | -1): FilePane | undefined {
    return this.panes.at((this.panes.indexOf(this.active as FilePane) + step) % this.panes.length);
  }

  /** As many tabs as fit around the one that is shown. */
  row(width: number, marks: Marks): string {
    const { shown } = this;
    const all = shown && !this.panes.includes(shown) ? [...this.panes, shown] : this.panes;
    const labels = all.map((pane, at) => {
      const name = path.basename(pane.path);
      const hasTwin = all.some((other) => other !== pane && path.basename(other.path) === name);
      const text = oneRow(hasTwin ? `${path.basename(path.dirname(pane.path))}/${name}` : name);
      const label = truncate(text, MAX_LABEL_CELLS, 'start');
      const mark = marks.of(pane.path);
      const letter = mark ? ` ${markStyle(mark)(mark)}` : '';
      if (at === this.panes.length) return theme.emphasis(label) + letter;
      return (pane === shown ? theme.selected(`[${label}]`) : theme.faint(`${at + 1} ${label}`)) + letter;
    });
    const at = all.indexOf(shown as FilePane);
    let [first, last] = [0, all.length - 1];
    const row = (): string => {
      const before = first > 0 ? theme.faint('‹ ') : '';
      return ` ${before}${labels.slice(first, last + 1).join('  ')}${last < all.length - 1 ? theme.faint(' ›') : ''}`;
    };
    while (first < last && widthOf(row()) > width) {
      if (last - at > at - first) last--;
      else first++;
    }
    return truncate(row(), width);
  }
}
