import fs from 'node:fs';
import path from 'node:path';
import { parseJson } from '../core/json.ts';
import { debug } from '../system/log.ts';
import { makePrivateFolder, readTextIfExists, writePrivateFile } from '../system/private-file.ts';
import { redact } from '../system/secrets.ts';

const MAX_FILE_BYTES = 2_000_000;
const MAX_STORED_CHARS = 20_000;

/** What the user typed in one workspace, for the Up key: one JSON string a line. Losing it harms nothing. */
export class PromptHistoryFile {
  #texts?: string[];

  constructor(private readonly file: string) {}

  load(): string[] {
    this.#texts ??= this.#tolerate(() => this.#read()) ?? [];
    return this.#texts;
  }

  add(text: string): void {
    const texts = this.load();
    // What follows /login may be a key.
    if (texts.at(-1) === text || /^\s*\/login\s+\S/i.test(text)) return;
    texts.push(text);
    if (text.length > MAX_STORED_CHARS) return;
    this.#tolerate(() => {
      makePrivateFolder(path.dirname(this.file));
      fs.appendFileSync(this.file, `${redact(JSON.stringify(text))}\n`, { mode: 0o600 });
    });
  }

  #read(): string[] {
    const content = readTextIfExists(this.file) ?? '';
    let lines = content.split('\n');
    if (content.length > MAX_FILE_BYTES) {
      lines = lines.slice(lines.length >> 1);
      writePrivateFile(this.file, lines.join('\n'));
    }
    return lines.map(parseJson).filter((text) => typeof text === 'string');
  }

  #tolerate<T>(action: () => T): T | undefined {
    try {
      return action();
    } catch (error) {
      debug('prompt history', { error: String(error) });
      return undefined;
    }
  }
}
