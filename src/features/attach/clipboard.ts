// The system's clipboard, through the program that each platform has for it.
import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import type { ClipboardService } from '../../core/clipboard-service.ts';
import { attempt, codeOf, ExpectedError } from '../../core/errors.ts';
import { mentionOf } from '../../core/mention.ts';
import { checkImage } from '../../system/image.ts';
import { keepPasted } from './pasted-images.ts';

type Clip = { bytes: Buffer } | { files: string[] } | undefined;

const IMAGE_TYPES = ['image/png', 'image/jpeg', 'image/webp', 'image/gif'];
const FILE_LIST = 'text/uri-list';
const TIMEOUT_MS = 10_000;
const MAX_CLIP_BYTES = 200e6;
const BY_PATH = 'Or drop the image’s file here, or type @ and its path.';

/** Finder also puts a copied file's icon on the clipboard, so files come first. */
const APPLE_SCRIPT = `if (count of (clipboard info for «class furl»)) > 0 then return POSIX path of (the clipboard as «class furl»)
return the clipboard as «class PNGf»`;
const POWERSHELL_SCRIPT = [
  'Add-Type -AssemblyName System.Windows.Forms, System.Drawing',
  '$image = [Windows.Forms.Clipboard]::GetImage()',
  'if (-not $image) { exit 1 }',
  '$stream = New-Object IO.MemoryStream',
  '$image.Save($stream, [Drawing.Imaging.ImageFormat]::Png)',
  '[Console]::Out.Write([Convert]::ToBase64String($stream.ToArray()))',
].join('; ');

/** Undefined when the program fails, as each does on a clipboard that lacks what was asked for. */
function output(program: string, args: string[], source = program): Promise<Buffer | undefined> {
  // Windows would look for the program in the workspace first.
  const options = {
    encoding: 'buffer',
    timeout: TIMEOUT_MS,
    maxBuffer: MAX_CLIP_BYTES,
    cwd: process.env.SystemRoot,
  } as const;
  return new Promise((resolve, reject) =>
    execFile(program, args, options, (error, stdout, stderr) => {
      const fail = (text: string): void => reject(new ExpectedError(`${text} ${BY_PATH}`));
      if (codeOf(error) === 'ENOENT') fail(`To paste images, install ${source}.`);
      else if (error?.killed) fail('The clipboard did not answer. Copy the image again.');
      else if (/open display|connect to a wayland/i.test(String(stderr))) fail(`${program} cannot reach the display.`);
      else resolve(error ? undefined : stdout);
    }),
  );
}

/** X and Wayland offer a list of types. */
async function byType(read: (type?: string) => Promise<Buffer | undefined>): Promise<Clip> {
  const offered = String((await read()) ?? '').split('\n');
  const type = [...IMAGE_TYPES, FILE_LIST].find((candidate) => offered.includes(candidate));
  const bytes = type && (await read(type));
  if (!bytes) return undefined;
  if (type !== FILE_LIST) return { bytes };
  const files = String(bytes)
    .split(/\r?\n/)
    .flatMap((url) => attempt(() => fileURLToPath(url)) ?? []);
  return files.length > 0 ? { files } : undefined;
}

async function fromMac(): Promise<Clip> {
  const text = String((await output('osascript', ['-e', APPLE_SCRIPT])) ?? '').trim();
  if (text.startsWith('/')) return { files: [text] };
  const hex = /data PNGf([\dA-F]+)/.exec(text)?.[1];
  return hex ? { bytes: Buffer.from(hex, 'hex') } : undefined;
}

async function fromWindows(): Promise<Clip> {
  const base64 = await output('powershell.exe', [
    '-NoProfile',
    '-NonInteractive',
    '-Sta',
    '-Command',
    POWERSHELL_SCRIPT,
  ]);
  return base64 && { bytes: Buffer.from(String(base64), 'base64') };
}

function readClipboard(): Promise<Clip> {
  const { WAYLAND_DISPLAY, DISPLAY, WSL_DISTRO_NAME, SSH_CONNECTION } = process.env;
  if (!SSH_CONNECTION) {
    if (process.platform === 'darwin') return fromMac();
    if (process.platform === 'win32' || WSL_DISTRO_NAME) return fromWindows();
    if (WAYLAND_DISPLAY)
      return byType((type) =>
        output('wl-paste', type ? ['--no-newline', '--type', type] : ['--list-types'], 'wl-clipboard'),
      );
  }
  if (DISPLAY)
    return byType((type = 'TARGETS') => output('xclip', ['-selection', 'clipboard', '-out', '-target', type]));
  throw new ExpectedError(
    'No clipboard can be reached from here. Copy the image to this machine, and type @ and its path.',
  );
}

export function clipboardService(pastedDir: string): ClipboardService {
  return {
    async mention() {
      const clip = await readClipboard();
      if (!clip) throw new ExpectedError('The clipboard holds no image. Text is pasted with your terminal’s own key.');
      if ('files' in clip) return clip.files.map((file) => mentionOf(file)).join(' ');
      const { mediaType } = checkImage('The image on the clipboard', clip.bytes);
      return mentionOf(keepPasted(pastedDir, clip.bytes, mediaType.replace('image/', '')));
    },
  };
}
