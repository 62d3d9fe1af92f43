import type { FilesService } from '../../../../core/files-service.ts';
import type { Client } from '../../client.ts';
import { afterPage, Explorer, type Memory } from './explorer.ts';
import { FilesScreen } from './files-screen.ts';
import { goTo, startGoTo } from './go-to-file.ts';

/** For as long as the workspace is open. */
const memories = new WeakMap<FilesService, Memory>();

/** An argument that is no path starts a search for it. */
export async function openFiles(client: Client, argument: string): Promise<void> {
  const [service, workspace] = await Promise.all([
    client.session.service('files'),
    client.session.service('workspace'),
  ]);
  const folders = await workspace.folders();
  const memory = memories.get(service) ?? { opened: new Set(folders), tabs: [] };
  const explorer = new Explorer(client, service, folders, memory);
  const screen = new FilesScreen(explorer, () => memories.set(service, explorer.memory));
  client.show(screen);
  screen.run(async () => {
    if (!argument || !(await goTo(explorer, argument))) {
      await explorer.showInTree(memory.cursor ?? explorer.root);
      await explorer.refreshFile();
      if (argument) startGoTo(screen, explorer, argument);
    }
    // Git and the highlighter start processes and threads.
    afterPage(() => {
      void explorer.refreshGit();
      client.attempt(async () => (explorer.colouring.highlighter = await client.highlighter()));
    });
  });
}
