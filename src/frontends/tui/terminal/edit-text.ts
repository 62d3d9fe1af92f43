import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { Client } from '../client.ts';
import { editFile } from './user-editor.ts';

/** `text` after the user has edited it as a file called `name`. Undefined when the editor was quit with an error. */
export async function editText(client: Client, name: string, text: string): Promise<string | undefined> {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'oxbow-'));
  const file = path.join(folder, path.basename(name));
  try {
    fs.writeFileSync(file, text, { mode: 0o600 });
    return (await editFile(client, file)) ? new TextDecoder().decode(fs.readFileSync(file)) : undefined;
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}
