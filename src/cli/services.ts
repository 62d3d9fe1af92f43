import type { ServiceLoaders, Workbench } from './workbench.ts';

/** Each loads when a client first asks for it. */
export const serviceLoaders = (bench: Workbench): ServiceLoaders => ({
  git: async () => (await import('./git-service.ts')).openGitService(bench),
  workspace: async () => ({ folders: async () => [bench.place.root, ...bench.place.settings.addedFolders] }),
});
