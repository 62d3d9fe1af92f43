import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Client } from '../client.ts';

const TOOL_TIMEOUT_MS = 3000;

interface CopyTool {
  command: [string, ...string[]];
  encoding?: BufferEncoding;
  /** It only hands the text on to the terminal. */
  isRelay?: boolean;
}

/** Best first. Over SSH, this machine's own clipboard is not the user's. */
function tools(): CopyTool[] {
  const { SSH_TTY, SSH_CONNECTION, WAYLAND_DISPLAY, DISPLAY, WSL_DISTRO_NAME, TMUX } = process.env;
  const isLocal = !SSH_TTY && !SSH_CONNECTION;
  const candidates: [unknown, CopyTool][] = [
    [isLocal && process.platform === 'darwin', { command: ['pbcopy'] }],
    [isLocal && (process.platform === 'win32' || WSL_DISTRO_NAME), { command: ['clip.exe'], encoding: 'utf16le' }],
    [isLocal && WAYLAND_DISPLAY, { command: ['wl-copy', '--type', 'text/plain'] }],
    [isLocal && DISPLAY, { command: ['xclip', '-selection', 'clipboard'] }],
    [isLocal && DISPLAY, { command: ['xsel', '--clipboard', '--input'] }],
    // By default tmux ignores a program's own OSC 52.
    [TMUX, { command: ['tmux', 'load-buffer', '-w', '-'], isRelay: true }],
  ];
  return candidates.flatMap(([applies, tool]) => (applies ? tool : []));
}

async function copyWith({ command: [program, ...args], encoding }: CopyTool, text: string): Promise<boolean> {
  const child = spawn(program, args, {
    stdio: ['pipe', 'ignore', 'ignore'],
    // Windows would look for the program in the workspace first.
    cwd: process.env.SystemRoot,
    // pbcopy takes its encoding from the locale.
    env: process.platform === 'darwin' ? { ...process.env, LC_ALL: 'en_US.UTF-8' } : process.env,
    // X and Wayland tools stay to serve the text, and must outlive the terminal.
    detached: process.platform === 'linux',
    timeout: TOOL_TIMEOUT_MS,
  });
  child.stdin.on('error', () => {}).end(text, encoding ?? 'utf8');
  const [code] = await once(child, 'exit').catch(() => []);
  return code === 0;
}

/** Undefined when no program took it, and false when one only handed it on to the terminal. */
export async function copyByProgram(text: string): Promise<boolean | undefined> {
  for (const tool of tools()) if (await copyWith(tool, text)) return !tool.isRelay;
  return undefined;
}

/** True when the text is on the system's clipboard. Otherwise the terminal was asked, and does not say if it obeyed. */
export async function copyText(client: Pick<Client, 'signal'>, text: string): Promise<boolean> {
  const isCopied = await copyByProgram(text);
  if (isCopied === undefined) client.signal(`\x1b]52;c;${Buffer.from(text).toString('base64')}\x07`);
  return isCopied ?? false;
}
