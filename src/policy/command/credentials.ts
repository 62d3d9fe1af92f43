import fs from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import type { Need } from '../../core/rule.ts';

/** The need to read those of `names` that exist. They are absolute, or in the home folder. */
export function credentials(...names: string[]): Need[] {
  const files = names.map((name) => path.resolve(homedir(), name)).filter(fs.existsSync);
  return files.map((file): Need => `read ${fs.realpathSync.native(file)}`);
}

export function sshNeeds(): Need[] {
  const agent = process.env.SSH_AUTH_SOCK;
  return credentials('.ssh', ...(agent ? [agent] : []));
}
