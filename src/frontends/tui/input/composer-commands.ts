import type { OwnCommand } from '../client.ts';

export const COMPOSER_COMMANDS: OwnCommand[] = [
  {
    name: 'palette',
    key: 'ctrl+p',
    usage: '[WORDS]',
    description: 'Search commands, sessions and files',
    async run(client, query) {
      client.composer.overlay = new (await import('./palette.ts')).Palette(client, query);
    },
  },
  {
    name: 'history',
    key: 'ctrl+r',
    usage: '[WORDS]',
    description: 'Search earlier messages',
    holdsKeys: true,
    async run({ composer }, query) {
      await composer.draft.history.ready();
      composer.overlay = new (await import('./history-search.ts')).HistorySearch(composer, query);
    },
  },
  {
    name: 'editor',
    key: 'ctrl+g',
    description: 'Write the message in your own editor',
    run: async (client) => (await import('./edit-draft.ts')).editDraft(client),
  },
  {
    name: 'paste',
    description: 'Paste or type many lines, with Enter as a line break',
    run({ composer }, text) {
      composer.isInPasteMode = true;
      if (text) composer.draft.paste(text, false);
    },
  },
];
