import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { ExpectedError } from '../../../core/errors.ts';
import type { Client } from '../client.ts';

const IS_WINDOWS = process.platform === 'win32';
const NOT_FOUND = 127;

/** Editors that do not take `+LINE`. Those with a window of their own must be told to wait. */
function argumentsFor(editor: string, file: string, line: number | undefined): string[] {
  const is = (names: string): boolean => new RegExp(`(^|[/\\\\])(${names})(\\.exe|\\.cmd)?("|'|\\s|$)`).test(editor);
  const place = line ? `${file}:${line}` : file;
  if (is('code|code-insiders|codium|cursor|windsurf')) return ['--wait', '--goto', place];
  if (is('subl|zed')) return ['--wait', place];
  if (is('hx|helix')) return [place];
  return line && !is('notepad') ? [`+${line}`, file] : [file];
}

/** Opens `file`, which is absolute, in the user's editor, and waits. False when the editor was quit with an error. */
export async function editFile(client: Client, file: string, line?: number): Promise<boolean> {
  const editor = process.env.VISUAL || process.env.EDITOR || (IS_WINDOWS ? 'notepad' : 'vi');
  const args = argumentsFor(editor, file, line);
  let code: number | null = null;
  await client.handOver(async () => {
    // The variable may hold arguments, so a shell reads it. The file's name never passes through one as code.
    const child = IS_WINDOWS
      ? spawn(`${editor} "%OXBOW_FILE%"`, { shell: true, stdio: 'inherit', env: { ...process.env, OXBOW_FILE: file } })
      : spawn('/bin/sh', ['-c', `${editor} "$@"`, 'sh', ...args], { stdio: 'inherit' });
    [code] = await once(child, 'exit');
  });
  if (code === NOT_FOUND) throw new ExpectedError(`The editor "${editor}" was not found. Set VISUAL or EDITOR.`);
  return code === 0;
}

/** For a file of the session's. One of the same name on this machine must not be taken for it. */
export async function editSessionFile(client: Client, file: string, line?: number): Promise<void> {
  if (client.sessions.isElsewhere)
    throw new ExpectedError('This file is on the host’s machine. /terminal opens a shell there, for your editor.');
  await editFile(client, file, line);
}
