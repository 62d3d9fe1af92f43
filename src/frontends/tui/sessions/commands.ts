import type { OwnCommand } from '../client.ts';
import { SWITCH_KEY } from './switch-key.ts';

export const SESSION_COMMANDS: OwnCommand[] = [
  {
    name: 'switch',
    key: SWITCH_KEY,
    holdsKeys: true,
    usage: '[N|WORDS]',
    description: 'See the sessions that are open, and go to one',
    async run(client, argument) {
      if (argument) (await import('./actions.ts')).switchTo(client, argument);
      else client.composer.overlay = new (await import('./switcher.ts')).Switcher(client);
    },
  },
  {
    name: 'open',
    holdsKeys: true,
    usage: '[DIR]',
    description: 'Start a session beside this one, here or in another folder',
    run: async (client, folder) => (await import('./actions.ts')).openBeside(client, folder),
  },
  {
    name: 'scratch',
    holdsKeys: true,
    description: 'Start a session beside this one, in a private empty folder',
    run: async ({ sessions }) => sessions.show(await sessions.host.open({ isScratch: true })),
  },
  {
    name: 'close',
    usage: '[N|WORDS]',
    description: 'Close this session, or another that is open',
    run: async (client, argument) => (await import('./actions.ts')).closeNamed(client, argument),
  },
];
