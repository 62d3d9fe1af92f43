import { Menu, type MenuEntry } from '../../input/menu.ts';
import { type PathResults, PathSearch } from '../../input/path-search.ts';
import { rule } from '../../terminal/layout.ts';
import { theme } from '../../terminal/theme.ts';
import { LineInput } from '../line-input.ts';
import { oneRow } from '../names.ts';
import type { Explorer } from './explorer.ts';
import type { Stage } from './prompt.ts';

const LINE = /:\d*$/;

/** False when there is no such file or folder. */
export async function goTo(explorer: Explorer, typed: string): Promise<boolean> {
  const place = await explorer.service.locate(typed);
  if (!place) return false;
  if (!place.isFolder) await explorer.open(place.path, place.line);
  else if (explorer.tree.rootOf(place.path)) await explorer.showInTree(place.path, true);
  else explorer.client.notify('info', `${explorer.nameOf(place.path)} is outside the project. /add-dir adds a folder.`);
  return true;
}

/** A fuzzy search for a name, which may end in `:LINE`. */
export function startGoTo(stage: Stage, explorer: Explorer, initial = ''): void {
  const { client } = explorer;
  const input = new LineInput(' Go to: ', initial, 'part of a name, and :LINE if you like');
  const menu = new Menu<MenuEntry>();
  let results: PathResults | undefined;
  const search = new PathSearch(client.session, (found) => {
    menu.show(found.entries, found.query === results?.query);
    results = found;
    client.redraw();
  });
  const follow = (): void => search.search(input.text.trim().replace(LINE, ''));
  const end = (): void => {
    search.stop();
    stage.setPrompt(undefined);
  };

  async function accept(): Promise<void> {
    if (!menu.hasMoved) await search.settling;
    const typed = input.text.trim();
    // An ignored file is in no list, but its whole path finds it.
    const chosen =
      results?.exists && !menu.hasMoved ? typed : menu.selected && menu.selected.label + (LINE.exec(typed)?.[0] ?? '');
    if (!chosen) return;
    if (await goTo(explorer, chosen.replace(/:$/, ''))) end();
    else client.notify('info', `${oneRow(chosen)} cannot be found by that name now. Look for it in the tree.`);
  }

  follow();
  stage.setPrompt({
    view(width, height) {
      const { row, x } = input.view(width);
      const room = Math.max(1, Math.min(8, height - 5));
      const remark =
        results?.failure ?? (search.settling ? 'Searching…' : results?.exists ? 'Enter opens it.' : 'Nothing fits.');
      const found = menu.selected
        ? menu.rows(width - 1, room).map((text) => ` ${text}`)
        : [theme.faint(`   ${oneRow(remark)}`)];
      const list = Array.from({ length: room }, (_, y) => found[y] ?? '');
      const hints = ` ${menu.hintRow(['enter opens it', 'esc goes back'], width - 1)}`;
      return { rows: [theme.border(rule(width)), row, ...list, hints], caret: { x, y: 1 } };
    },
    dispose: end,
    press(press) {
      if ('name' in press && menu.press({ tab: 'down', 'shift+tab': 'up' }[press.name] ?? press.name)) return;
      const outcome = input.press(press);
      if (outcome === 'changed') follow();
      if (outcome === 'cancelled') end();
      if (outcome === 'accepted') stage.run(accept);
    },
  });
}
