import type { OwnCommand } from './client.ts';

/** The commands that need the terminal. All others are the engine's, so that every client has them. */
export const OWN_COMMANDS: OwnCommand[] = [
  {
    name: 'diff',
    description: 'Review changes: stage, revert, comment',
    usage: '[turn]',
    run: async (client, argument) => (await import('./screens/git/open.ts')).openReview(client, 'diff', argument),
  },
  {
    name: 'git',
    description: 'Show the changed files and the history',
    usage: '[log]',
    run: async (client, argument) => (await import('./screens/git/open.ts')).openReview(client, 'git', argument),
  },
];
