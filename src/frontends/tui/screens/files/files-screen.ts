import path from 'node:path';
import { ExpectedError } from '../../../../core/errors.ts';
import type { Page, Screen } from '../../client.ts';
import { isBackKey, keyOf, type Press } from '../../input/keys.ts';
import { truncate, widthOf } from '../../terminal/layout.ts';
import { theme } from '../../terminal/theme.ts';
import { keyBar, titleBar } from '../bars.ts';
import { showKeyScreen } from '../key-screen.ts';
import { LineInput } from '../line-input.ts';
import { oneRow } from '../names.ts';
import { fileListWidth, isWide, remarkRows, sideBySide } from '../panes.ts';
import { Poller } from '../poller.ts';
import { create, edit, mention, remove, rename, undo } from './actions.ts';
import type { Explorer } from './explorer.ts';
import type { FilePane } from './file-pane.ts';
import { endSearch, startFind, startReplace, stepMatch } from './find-replace.ts';
import { startGoTo } from './go-to-file.ts';
import { KEY_GROUPS, keyHints } from './keys.ts';
import { askLine, type Prompt, type Stage } from './prompt.ts';
import type { Entry } from './tree.ts';

/** Keys that are held down or typed fast arrive together. Other text is a paste, which must not act as keys. */
const KEY_RUN = /^([jknN]+|[jknN]*[/:](?=.))((?<=[/:]).+)?$/;
const ANSWER_RUN = /^([yn]+)$/;

/** /files. */
export class FilesScreen implements Screen, Stage {
  readonly #pollers: Poller[];
  #prompt?: Prompt;
  /** The keys that wait for work that is under way. */
  #waiting?: Press[];

  constructor(
    private readonly explorer: Explorer,
    private readonly onClosed: () => void,
  ) {
    // Apart, so that a slow `git status` does not hold back a reload.
    this.#pollers = [new Poller(() => explorer.refresh()), new Poller(() => explorer.refreshGit())];
  }

  setPrompt(prompt: Prompt | undefined): void {
    this.#prompt = prompt;
  }

  run(work: Parameters<Stage['run']>[0]): void {
    const { client } = this.explorer;
    const waiting: Press[] = [];
    this.#waiting = waiting;
    client.attempt(async () => {
      const report = await work().finally(() => (this.#waiting = undefined));
      if (report) client.notify('info', report);
      for (const press of waiting) this.press(press);
    });
  }

  page(width: number, height: number): Page {
    const { explorer } = this;
    const { tree, focused } = explorer;
    if (explorer.isWide !== isWide(width)) {
      explorer.isWide = isWide(width);
      explorer.followTree();
    }
    tree.hasFocus = !focused;
    const foot = this.#foot(width, height);
    const room = Math.max(1, height - 1 - foot.rows.length);
    const treeRows = tree.rows.bind(tree);
    const fileRows = this.#fileRows.bind(this);
    const body = explorer.isWide
      ? sideBySide(treeRows, fileRows, fileListWidth(width), width, room)
      : (focused ? fileRows : treeRows)(width, room);
    return {
      rows: [
        this.#title(width),
        ...Array.from({ length: room }, (_, y) => body[y] ?? ''),
        ...foot.rows.map((row) => truncate(row, width)),
      ].slice(0, height),
      caret: foot.caret && { x: foot.caret.x, y: room + 1 + foot.caret.y },
    };
  }

  press(press: Press): void {
    const { tree, focused, client } = this.explorer;
    for (const poller of this.#pollers) poller.noteActivity();
    if ('text' in press && press.paste && !this.#waiting && !this.#prompt && !tree.scroller.isTyping) return;
    const [, keys = '', typed] =
      ('text' in press && press.text.length > 1 && (this.#prompt ? ANSWER_RUN : KEY_RUN).exec(press.text)) || [];
    if (this.#waiting) {
      if (keyOf(press) === 'ctrl+c') client.close(this);
      else this.#waiting.push(press);
    } else if (keys) {
      for (const text of keys) this.press({ text });
      if (typed && (this.#prompt || tree.scroller.isTyping)) this.press({ text: typed });
    } else if (this.#prompt) this.#prompt.press(press);
    else if (!(focused ? this.#pressInFile(press, focused) : this.#pressInTree(press, tree.current))) this.#act(press);
  }

  dispose(): void {
    for (const poller of this.#pollers) poller.stop();
    this.#waiting?.splice(0);
    this.#prompt?.dispose?.();
    this.onClosed();
  }

  #pressInTree(press: Press, entry: Entry | undefined): boolean {
    const { explorer } = this;
    const { tree } = explorer;
    const key = keyOf(press);
    if (tree.scroller.press(press)) explorer.followTree();
    else if (!entry) return false;
    else if (key === 'enter' || key === 'right' || key === 'l' || key === ' ') {
      const opens = key === 'right' || key === 'l' || !tree.opened.has(entry.path);
      this.run(() => (entry.isFolder ? tree.setOpen(entry.path, opens) : explorer.open(entry.path)));
    } else if (key === 'left' || key === 'h') {
      if (entry.isFolder && tree.opened.has(entry.path)) this.run(() => tree.setOpen(entry.path, false));
      else if (!tree.roots.includes(entry.path)) this.run(() => explorer.showInTree(path.dirname(entry.path)));
    } else if (key === 'a') create(this, explorer, entry);
    else if (key === 'r' && !tree.roots.includes(entry.path)) rename(this, explorer, entry);
    else if (key === 'd' || key === 'delete') this.run(() => remove(explorer, entry));
    else return false;
    return true;
  }

  #pressInFile(press: Press, pane: FilePane): boolean {
    const { explorer } = this;
    const key = keyOf(press);
    if (key === 'esc' && pane.selection) pane.anchor = undefined;
    else if (key === 'esc' && explorer.search.pattern) endSearch(explorer);
    else if (key === 'esc' || key === 'left' || key === 'h') explorer.leaveFile();
    else if (!pane.content?.text) return false;
    else if (key === '/') startFind(this, explorer, pane);
    else if (key === 'n' || key === 'N') stepMatch(explorer, pane, key === 'n' ? 1 : -1);
    else if (key === 'r') startReplace(this, explorer, pane);
    else if (key === 'v') pane.anchor = pane.selection ? undefined : pane.line;
    else if (key === ':') this.#askForLine(pane);
    else if (key === ']' || key === '[') {
      if (!pane.goToChange(key === ']' ? 1 : -1)) explorer.client.notify('info', 'Git shows no changed lines here.');
    } else return pane.scroller.press(press);
    return true;
  }

  #act(press: Press): void {
    const { explorer } = this;
    const { client, tabs, focused } = explorer;
    const key = keyOf(press);
    const entry = focused ? { path: focused.path, isFolder: false } : explorer.tree.current;
    if (isBackKey(press)) client.close(this);
    else if (key === '?') showKeyScreen(client, 'Files', KEY_GROUPS);
    else if (key === 'p' || key === 'ctrl+p') startGoTo(this, explorer);
    else if (key === 'z') this.run(() => undo(explorer));
    else if (key === 'tab' || key === 'shift+tab')
      this.#toTab(focused ? tabs.neighbour(key === 'tab' ? 1 : -1) : tabs.active);
    else if (/^[1-9]$/.test(key)) this.#toTab(tabs.panes[Number(key) - 1]);
    else if (key === 'w' && focused) {
      tabs.close((pane) => pane === focused);
      if (tabs.active) this.#toTab(tabs.active);
      else explorer.leaveFile();
    } else if (key === 'e' && entry) this.run(() => edit(explorer, entry));
    else if (key === '@' && entry) client.notify('info', mention(explorer, entry));
  }

  #toTab(pane: FilePane | undefined): void {
    if (pane) this.run(() => this.explorer.open(pane.path));
  }

  #askForLine(pane: FilePane): void {
    askLine(this, new LineInput(' Line: ', '', `1 to ${pane.document.lineCount}`), async (typed) => {
      if (!/^\d+$/.test(typed)) throw new ExpectedError("Give a line's number.");
      pane.goToLine(Number(typed));
      return undefined;
    });
  }

  #fileRows(width: number, height: number): string[] {
    const { tabs, tree, focused } = this.explorer;
    const pane = tabs.shown;
    if (!pane) return remarkRows('Enter opens a file, and p finds one by name.', width);
    pane.hasFocus = pane === focused;
    const isVeiled = pane.content?.isSecret && !tabs.panes.includes(pane);
    const rows = isVeiled
      ? remarkRows('It may hold keys. Enter shows it.', width)
      : pane.rows(width, Math.max(1, height - 1));
    return [tabs.row(width, tree.marks), ...rows];
  }

  #foot(width: number, height: number): Page {
    const { search, focused, tree } = this.explorer;
    if (this.#prompt) return this.#prompt.view(width, height);
    if (!focused || !search.pattern || focused.selection)
      return (!focused && tree.scroller.searchBar(width)) || { rows: [keyBar(keyHints(this.explorer), width)] };
    const start = ` ${theme.accent('/')} ${truncate(oneRow(search.pattern), width >> 2)}  ${search.status(focused)} `;
    const keys: [string, string][] = [
      ['r', 'replace'],
      ['n N', 'next, previous'],
      ['esc', 'clear'],
    ];
    return { rows: [start + keyBar(keys, width - widthOf(start))] };
  }

  #title(width: number): string {
    const { focused, tree } = this.explorer;
    const file = focused?.path ?? tree.current?.path;
    const place = focused?.content?.text ? [`${focused.line}/${focused.document.lineCount}`] : [];
    const right = truncate([...(focused?.content?.traits ?? []), ...place].join(' · '), width - 14, 'start');
    const name = file && !tree.roots.includes(file) ? this.explorer.nameOf(file) : '';
    return titleBar('Files', truncate(name, width - widthOf(right) - 10, 'start'), theme.faint(right), width);
  }
}
