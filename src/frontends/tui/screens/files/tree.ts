import path from 'node:path';
import type { FilesService, FolderListing } from '../../../../core/files-service.ts';
import { inOrder } from '../../../../core/in-order.ts';
import { truncate } from '../../terminal/layout.ts';
import { theme } from '../../terminal/theme.ts';
import { oneRow, spread } from '../names.ts';
import { Scroller } from '../scroller.ts';
import { carry, jump } from './cursor.ts';
import { Marks, markStyle } from './marks.ts';
import { fromHome, isUnder } from './paths.ts';

interface Row {
  parent: string;
  name: string;
  depth: number;
  isFolder: boolean;
}

export interface Entry {
  path: string;
  isFolder: boolean;
}

const pathOf = ({ parent, name }: Row): string => path.join(parent, name);

/** Folders are read only while they are open. */
export class Tree {
  hasFocus = true;
  readonly marks = new Marks();
  readonly scroller = new Scroller(
    {
      count: () => this.#rows.length,
      draw: (index, width, isCurrent) => this.#draw(this.#rows[index] as Row, width, isCurrent),
      text: (index) => this.#rows[index]?.name ?? '',
    },
    { hasCursor: true },
  );
  #rows: Row[] = [];
  #height = 20;
  #listings = new Map<string, FolderListing>();
  readonly #inOrder = inOrder();

  constructor(
    private readonly service: FilesService,
    readonly roots: string[],
    readonly opened: Set<string>,
    /** A large folder has been read in part. Another `refresh` reads the rest. */
    private readonly onPartial: () => void,
  ) {}

  get current(): Entry | undefined {
    const row = this.#rows[this.scroller.cursor];
    return row && { path: pathOf(row), isFolder: row.isFolder };
  }

  rows(width: number, height: number): string[] {
    this.#height = height;
    return this.scroller.rows(width, height);
  }

  rootOf(file: string): string | undefined {
    return this.roots.find((root) => isUnder(root, file));
  }

  /** Reads the open folders that are new or have changed. True if there were any. */
  refresh(): Promise<boolean> {
    return this.#inOrder(async () => {
      const listings = new Map<string, FolderListing>();
      let hasChanged = false;
      const visit = async (folder: string): Promise<void> => {
        if (!this.opened.has(folder)) return;
        const known = this.#listings.get(folder);
        const listing = ((await this.service.list(folder, known?.stamp)) ?? known) as FolderListing;
        hasChanged ||= listing !== known;
        listings.set(folder, listing);
        const inner = [...this.opened].filter(
          (other) =>
            other !== folder && path.dirname(other) === folder && listing.folders.includes(path.basename(other)),
        );
        await Promise.all(inner.map(visit));
      };
      await Promise.all(this.roots.map(visit));
      hasChanged ||= listings.size !== this.#listings.size || this.#rows.length === 0;
      this.#listings = listings;
      if (hasChanged) this.#layOut();
      if ([...listings.values()].some(({ isPartial }) => isPartial)) this.onPartial();
      return hasChanged;
    });
  }

  refreshMarks(): Promise<boolean> {
    const repositories = [...this.#listings].flatMap(([folder, { isRepository }]) => (isRepository ? folder : []));
    return this.marks.refresh(this.service, [...new Set([...this.roots, ...repositories])]);
  }

  async setOpen(folder: string, isOpen: boolean): Promise<void> {
    if (isOpen) this.opened.add(folder);
    else this.opened.delete(folder);
    await this.refresh();
  }

  /** Opens the folders above `file`, and puts the cursor on it. */
  async reveal(file: string): Promise<void> {
    const root = this.rootOf(file) ?? file;
    for (let folder = file; folder !== root; folder = path.dirname(folder)) this.opened.add(path.dirname(folder));
    await this.refresh();
    while (this.#indexOf(file) < 0 && [...this.#listings.values()].some(({ isPartial }) => isPartial))
      await this.refresh();
    const index = this.#indexOf(file);
    if (index >= 0) jump(this.scroller, index, this.#height);
  }

  #indexOf(file: string): number {
    const [parent, name] = [path.dirname(file), path.basename(file)];
    return this.#rows.findIndex((row) => row.name === name && row.parent === parent);
  }

  /** The cursor stays on its entry, and that in its row of the window. */
  #layOut(): void {
    const { cursor } = this.scroller;
    const file = this.current?.path;
    const rows: Row[] = [];
    const addFolder = (parent: string, name: string, depth: number): void => {
      rows.push({ parent, name, depth, isFolder: true });
      const folder = path.join(parent, name);
      const listing = this.#listings.get(folder);
      for (const inner of listing?.folders ?? []) addFolder(folder, inner, depth + 1);
      for (const inner of listing?.files ?? [])
        rows.push({ parent: folder, name: inner, depth: depth + 1, isFolder: false });
    };
    for (const root of this.roots) addFolder(path.dirname(root), path.basename(root), 0);
    this.#rows = rows;
    const index = file ? this.#indexOf(file) : -1;
    if (index < 0 || index === cursor) return;
    carry(this.scroller, index, cursor);
  }

  #draw(row: Row, width: number, isCurrent: boolean): string[] {
    const file = pathOf(row);
    const listing = row.isFolder ? this.#listings.get(file) : undefined;
    const mark = this.marks.of(file);
    const indent = ' '.repeat(Math.min(row.depth * 2, width >> 1));
    const room = width - indent.length - 8;
    const isLink = this.#listings.get(row.parent)?.links.includes(row.name);
    const name =
      row.depth === 0 ? truncate(oneRow(fromHome(file)), room, 'start') : oneRow(row.name) + (row.isFolder ? '/' : '');
    const style = isCurrent ? theme.selected : row.depth === 0 ? theme.strong : mark && markStyle(mark);
    const pointer = !isCurrent ? ' ' : this.hasFocus ? theme.selected('❯') : theme.faint('›');
    const arrow = theme.faint(!row.isFolder ? ' ' : listing ? '▾' : '▸');
    const left = ` ${pointer} ${indent}${arrow} ${style?.(name) ?? name}${isLink ? theme.faint(' →') : ''}`;
    const rows = [spread(left, mark ? markStyle(mark)(mark) : '', width - 1)];
    if (listing && listing.folders.length + listing.files.length === 0)
      rows.push(theme.faint(truncate(`       ${indent}${oneRow(listing.problem ?? 'empty')}`, width - 1)));
    if (listing?.isPartial) rows.push(theme.faint(truncate(`       ${indent}reading more…`, width - 1)));
    return rows;
  }
}
