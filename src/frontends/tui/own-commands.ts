import { ExpectedError } from '../../core/errors.ts';
import type { CommandInfo } from '../../core/session.ts';
import type { OwnCommand } from './client.ts';
import { COMPOSER_COMMANDS } from './input/composer-commands.ts';
import { insertWord } from './input/insert-word.ts';
import { SESSION_COMMANDS } from './sessions/commands.ts';

export const HELP: CommandInfo = { name: 'help', description: 'Show the commands and keys' };
export const QUIT: CommandInfo = { name: 'quit', aliases: ['exit'], description: 'Leave Oxbow' };

const VOICE_KEY = 'alt+v';

/** The commands that need the terminal. All others are the engine's, so that every client has them. */
export const OWN_COMMANDS: OwnCommand[] = [
  ...COMPOSER_COMMANDS,
  ...SESSION_COMMANDS,
  {
    name: 'image',
    key: 'ctrl+v',
    holdsKeys: true,
    description: 'Attach the copied image',
    async run(client) {
      if (client.sessions.isElsewhere)
        throw new ExpectedError('The host is on another machine. Copy the image there, and type @ and its path.');
      insertWord(client, await (await client.session.service('clipboard')).mention());
    },
  },
  {
    name: 'voice',
    key: VOICE_KEY,
    holdsKeys: true,
    usage: '[SETTING]',
    description: 'Dictate, or choose the model, language or microphone',
    run: async (client, argument) => (await import('./voice/command.ts')).runVoice(client, argument, VOICE_KEY),
  },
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
  {
    name: 'files',
    description: 'Browse, find and replace in files',
    usage: '[PATH[:LINE]]',
    run: async (client, argument) => (await import('./screens/files/open.ts')).openFiles(client, argument),
  },
  {
    name: 'transcript',
    key: 'ctrl+o',
    description: 'Read and search the whole session, with all output and thinking',
    run: async (client) => (await import('./screens/transcript/screen.ts')).openTranscript(client),
  },
  {
    name: 'theme',
    usage: '[NAME] [compact|roomy]',
    description: 'Choose the colours and the density',
    run: async (client, argument) => (await import('./screens/theme-picker.ts')).chooseTheme(client, argument),
  },
  {
    name: 'copy',
    usage: '[N|all]',
    description: 'Copy the last answer, or one of its code blocks',
    run: async (client, argument) => (await import('./view/copy-command.ts')).copyAnswer(client, argument),
  },
  {
    name: 'terminal',
    usage: '[restart]',
    description: 'Open your shell, or go back to it',
    key: 'ctrl+]',
    run: async (client, argument) =>
      (await import('./screens/terminal/live-screen.ts')).runTerminalCommand(client, argument),
  },
];
