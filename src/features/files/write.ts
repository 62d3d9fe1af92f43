import { ExpectedError } from '../../core/errors.ts';
import { plural } from '../../core/text.ts';
import type { PreparedCall } from '../../core/tool.ts';
import { BOM, type ByteString, decode, encode, isBlank } from './byte-string.ts';
import { type Change, prepareChange } from './change.ts';
import { checkEncodable, checkNothingLeftOut } from './content-checks.ts';
import type { Content } from './edit-engine.ts';
import { fileLinesOf, rewriter } from './rewrite.ts';
import type { Seen, Workspace } from './seen.ts';

/** `text` with the BOM and line endings of `old`. Where those are mixed, each line that stays keeps its own. */
function inStyleOf(old: ByteString, text: ByteString): ByteString {
  if (old.startsWith(BOM))
    return BOM + inStyleOf(old.slice(BOM.length), text.slice(text.startsWith(BOM) ? BOM.length : 0));
  if (!old.includes('\r\n')) return text;
  if (!/(?<!\r)\n/.test(old)) return text.replace(/\r?\n/g, '\r\n');
  const oldLines = old.split(/\r?\n/);
  const fileLines = fileLinesOf(old, oldLines);
  return rewriter(oldLines, text.split(/\r?\n/))(fileLines, fileLines[0]?.ending ?? '\n');
}

export function replaceWhole(shown: string, content: Content | undefined, text: string): Change {
  const old = content?.bytes ?? '';
  checkEncodable(text, content?.isUtf8 ?? true);
  checkNothingLeftOut(decode(old), text);
  const lines = plural(text ? text.replace(/\n$/, '').split('\n').length : 0, 'line');
  return {
    splices: [{ start: 0, end: old.length, text: inStyleOf(old, encode(text)) }],
    report: `${content ? 'Overwrote' : 'Created'} ${shown} (${lines}).`,
    isWhole: true,
  };
}

/** Refuses to replace what the model has not read. `editor` is how it can change a part. */
export function checkReadWhole(
  shown: string,
  content: Content | undefined,
  seen: Seen | undefined,
  editor = 'edit',
): void {
  if (!content || isBlank(content.bytes)) return;
  if (!seen) throw new ExpectedError(`${shown} exists. Read it before you overwrite it, or use ${editor}.`);
  if (seen.unreadFrom !== undefined) {
    throw new ExpectedError(
      `You have read only a part of ${shown}, and the rest would be lost. Use ${editor}, or read on from offset=${seen.unreadFrom}.`,
    );
  }
}

export function prepareWrite(workspace: Workspace, input: { path: string; content: string }): PreparedCall {
  return prepareChange(workspace, { path: input.path, newText: input.content }, ({ shown }, content, seen) => {
    // Like any program, a script may replace a file unread. What was read in part or has changed since stays guarded.
    if (seen || !workspace.isForScript) checkReadWhole(shown, content, seen);
    return replaceWhole(shown, content, input.content);
  });
}
