import type { Client } from '../client.ts';

/** Puts `text` in the draft, apart from what is before and after it. */
export function insertWord(client: Client, text: string): void {
  const { editor } = client.composer.draft;
  client.insert(`${/\S/.test(editor.text[editor.caret - 1] ?? '') ? ' ' : ''}${text} `);
}
