import fs from 'node:fs';
import path from 'node:path';
import { jsonLines } from '../support/cli.ts';

export const DONE = { text: 'Done.' };
export const FULL = ['--permission-mode', 'full'];

/** One group of one hook. */
export const on = (matcher, command, more = {}) => ({ matcher, hooks: [{ type: 'command', command, ...more }] });
export const says = (json) => `echo '${JSON.stringify(json)}'`;
export const decides = (fields) => says({ hookSpecificOutput: { hookEventName: 'PreToolUse', ...fields } });
export const usersHooks = (hooks) => ({ 'hooks.json': JSON.stringify({ hooks }) });

/** Appends its input to a file beside the workspace, in one write. */
export const LOG = 'cat /dev/stdin >> "$CLAUDE_PROJECT_DIR/../log"';
export function logOf({ base }) {
  const file = path.join(base, 'log');
  return fs.existsSync(file) ? jsonLines(fs.readFileSync(file, 'utf8')) : [];
}

export const textOf = ({ cwd }, name) =>
  fs.existsSync(path.join(cwd, name)) ? fs.readFileSync(path.join(cwd, name), 'utf8') : undefined;
