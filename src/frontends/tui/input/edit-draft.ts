import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { Client } from '../client.ts';
import { editFile } from '../terminal/user-editor.ts';

/** Ctrl+G: the draft, unfolded, in the user's editor. What they save becomes the draft, unsent. */
export async function editDraft(client: Client): Promise<void> {
  const { draft } = client.composer;
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'oxbow-'));
  const file = path.join(folder, 'message.md');
  try {
    const before = draft.text;
    const written = before && `${before}\n`;
    const marked = draft.editor.text;
    fs.writeFileSync(file, written, { mode: 0o600 });
    if (!(await editFile(client, file))) return client.notify('info', 'The editor failed, so the draft is as it was.');
    const saved = new TextDecoder().decode(fs.readFileSync(file)).replace(/\r\n?/g, '\n');
    // A turn that ends meanwhile may put waiting messages back.
    const returned = draft.editor.text === marked ? '' : draft.text.slice(0, draft.text.length - before.length);
    if (saved !== written) draft.text = [returned.trimEnd(), saved.replace(/\n$/, '')].filter(Boolean).join('\n\n');
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}
