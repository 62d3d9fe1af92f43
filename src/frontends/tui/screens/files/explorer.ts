import path from 'node:path';
import type { FilesService } from '../../../../core/files-service.ts';
import type { Client } from '../../client.ts';
import type { DiffColouring } from '../../view/diff-rows.ts';
import { oneRow } from '../names.ts';
import { FilePane } from './file-pane.ts';
import { isUnder, shownPath } from './paths.ts';
import { Search } from './search.ts';
import { Tabs } from './tabs.ts';
import { Tree } from './tree.ts';

/** For what would hold up a page that is about to be drawn. */
export const afterPage = (work: () => void): void => void setTimeout(work, 20);

/** What outlasts the screen. It holds no file's text. */
export interface Memory {
  opened: Set<string>;
  tabs: { path: string; line: number; isActive: boolean }[];
  cursor?: string;
}

/** The tree and the tabs, kept in step with each other and with the disk. */
export class Explorer {
  readonly tree: Tree;
  readonly tabs = new Tabs();
  readonly search: Search;
  readonly root: string;
  readonly colouring: DiffColouring = { onColoured: () => this.client.redraw('soon') };
  /** The file stands beside the tree. */
  isWide = true;
  /** Changes that were made since the screen opened, which `z` takes back without asking. */
  undoable = 0;
  #wantsFile = false;

  constructor(
    readonly client: Client,
    readonly service: FilesService,
    folders: string[],
    memory: Memory,
  ) {
    this.root = folders[0] as string;
    const roots = folders.filter((folder) => !folders.some((other) => other !== folder && isUnder(other, folder)));
    this.tree = new Tree(service, roots, memory.opened, () => afterPage(() => void this.refresh()));
    this.search = new Search(
      service,
      () => this.tabs.shown,
      () => client.redraw(),
    );
    this.tabs.panes = memory.tabs.map((tab) => new FilePane(service, this.colouring, tab.path, tab.line));
    this.tabs.active = this.tabs.panes[memory.tabs.findIndex(({ isActive }) => isActive)];
  }

  /** The file that has the keys. Without one the tree has them. */
  get focused(): FilePane | undefined {
    return this.#wantsFile ? this.tabs.active : undefined;
  }

  get memory(): Memory {
    const { panes, active } = this.tabs;
    const tabs = panes.map((pane) => ({ path: pane.path, line: pane.line, isActive: pane === active }));
    return { opened: this.tree.opened, tabs, cursor: this.tree.current?.path };
  }

  /** Ready for a row. */
  nameOf(file: string): string {
    return oneRow(shownPath(this.root, file));
  }

  async open(file: string, line?: number): Promise<void> {
    const pane = this.tabs.find(file) ?? new FilePane(this.service, this.colouring, file);
    await pane.refresh();
    if (line) pane.goToLine(line);
    this.tabs.open(pane);
    this.#wantsFile = true;
    this.#annotate(pane);
    this.client.attempt(() => this.tree.reveal(file));
  }

  async showInTree(file: string, opens = false): Promise<void> {
    if (opens) this.tree.opened.add(file);
    await this.tree.reveal(file);
    this.leaveFile();
  }

  leaveFile(): void {
    this.#wantsFile = false;
    this.followTree();
  }

  /** Shows the file under the tree's cursor beside it. */
  followTree(): void {
    const { tabs, tree } = this;
    const entry = tree.current;
    const file = this.isWide && !this.focused && entry?.isFolder === false ? entry.path : undefined;
    if (file === tabs.preview?.path) return;
    tabs.preview = file ? (tabs.find(file) ?? new FilePane(this.service, this.colouring, file)) : undefined;
    this.client.attempt(() => this.refreshFile());
  }

  /** True if it has changed. */
  async refreshFile(): Promise<boolean> {
    const pane = this.tabs.shown;
    if (!pane) return false;
    const hasChanged = await pane.refresh();
    this.#annotate(pane);
    return hasChanged;
  }

  /** True if anything has changed. */
  async refresh(): Promise<boolean> {
    const changes = await Promise.all([this.tree.refresh(), this.refreshFile()]);
    this.followTree();
    return this.#redrawIf(changes);
  }

  /** True if anything has changed. */
  async refreshGit(): Promise<boolean> {
    return this.#redrawIf(await Promise.all([this.tree.refreshMarks(), this.tabs.shown?.refreshChanges() ?? false]));
  }

  /** Tabs and open folders go with what was renamed. */
  followMove(from: string, to: string): void {
    const moved = (file: string): string => (isUnder(from, file) ? path.join(to, path.relative(from, file)) : file);
    for (const pane of this.tabs.panes) pane.path = moved(pane.path);
    for (const folder of [...this.tree.opened])
      if (this.tree.opened.delete(folder)) this.tree.opened.add(moved(folder));
  }

  /** Matches and changed lines arrive after the text. A glance at an unchanged file starts no git. */
  #annotate(pane: FilePane): void {
    void this.search.settled();
    if (this.tabs.panes.includes(pane) || this.tree.marks.of(pane.path))
      afterPage(() => void pane.refreshChanges(true).then((hasChanged) => this.#redrawIf([hasChanged])));
  }

  #redrawIf(changes: boolean[]): boolean {
    if (changes.includes(true)) this.client.redraw();
    return changes.includes(true);
  }
}
