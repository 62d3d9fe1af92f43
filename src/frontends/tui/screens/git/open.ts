import { UsageError } from '../../../../core/errors.ts';
import type { GitService } from '../../../../core/git-service.ts';
import type { Client } from '../../client.ts';
import type { DiffColouring } from '../../view/diff-rows.ts';
import { Comments } from './comments.ts';
import { ReviewScreen, type Tab } from './review-screen.ts';

const TAB_NAMES = new Map<string, Tab>([
  ['', 'Changes'],
  ['turn', 'Turn'],
  ['log', 'History'],
  ['history', 'History'],
]);

/** Comments outlast the screen, for as long as the workspace is open. */
const unsent = new WeakMap<GitService, Comments>();

/** /diff goes straight to the first diff, which without a repository is the last turn's. /git starts in the list. */
export async function openReview(client: Client, name: 'diff' | 'git', argument: string): Promise<void> {
  const tab = TAB_NAMES.get(argument.toLowerCase());
  if (!tab) throw new UsageError(`/${name} takes nothing, turn or log. To run git itself, type !git …`);
  const service = await client.session.service('git');
  const comments = unsent.get(service) ?? new Comments();
  unsent.set(service, comments);
  const colouring: DiffColouring = { onColoured: () => client.redraw('soon') };
  const screen = new ReviewScreen({ client, service, comments, colouring }, tab);
  if (name === 'diff' && screen.browser) screen.browser.isInDiff = true;
  client.show(screen);
  const reading = screen.refresh();
  colouring.highlighter = await client.highlighter();
  await reading;
  const hasNothing = name === 'diff' && !argument && screen.tab === 'Changes' && !screen.browser?.list.current;
  if (!hasNothing || (await service.turns()).length === 0 || !(await service.changes()).problem) return;
  screen.tab = 'Turn';
  if (screen.browser) screen.browser.isInDiff = true;
  await screen.refresh();
}
