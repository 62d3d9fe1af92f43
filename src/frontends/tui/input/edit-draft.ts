import type { Client } from '../client.ts';
import { editText } from '../terminal/edit-text.ts';

/** Ctrl+G: the draft, unfolded, in the user's editor. What they save becomes the draft, unsent. */
export async function editDraft(client: Client): Promise<void> {
  const { draft } = client.composer;
  const before = draft.text;
  const written = before && `${before}\n`;
  const marked = draft.editor.text;
  const saved = (await editText(client, 'message.md', written))?.replace(/\r\n?/g, '\n');
  if (saved === undefined) return client.notify('info', 'The editor failed, so the draft is as it was.');
  // A turn that ends meanwhile may put waiting messages back.
  const returned = draft.editor.text === marked ? '' : draft.text.slice(0, draft.text.length - before.length);
  if (saved !== written) draft.text = [returned.trimEnd(), saved.replace(/\n$/, '')].filter(Boolean).join('\n\n');
}
