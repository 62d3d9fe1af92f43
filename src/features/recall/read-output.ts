import { ExpectedError } from '../../core/errors.ts';
import { pageEnd, roomFor, wayBack } from '../../core/long-output.ts';
import { oneLine } from '../../core/text.ts';
import type { ToolOutput } from '../../core/tool.ts';
import { archiveOf, type RecallSources } from './archive.ts';

/** A page this large has room to name the file too. */
const ROOMY_CHARS = 8000;
const MIN_PAGE_CHARS = 100;

/** `offset` is in characters, and counts from the end when it is negative. */
export function readOutput(sources: RecallSources, id: string, offset: number, maxChars: number): ToolOutput {
  const item = archiveOf(sources).findLast((candidate) => candidate.id === id);
  if (!item) throw new ExpectedError(`Nothing has the id "${oneLine(id, 60)}". recall {"query"} gives ids.`);
  const text = item.text();
  const start = offset < 0 ? Math.max(0, text.length + offset) : offset;
  if (start >= text.length && start > 0) {
    throw new ExpectedError(`It has only ${text.length} characters. A negative offset counts from its end.`);
  }
  const files = maxChars >= ROOMY_CHARS && item.files?.length ? `, or grep ${item.files.join(' ')}` : '';
  const footer = (end: number): string => `[${text.length - end} characters more: ${wayBack(id, end)}${files}]`;
  const footerChars = footer(text.length).length + String(text.length).length + 1;
  const room = roomFor(text.slice(start, start + maxChars), maxChars);
  const end = pageEnd(text, start, text.length - start <= room ? room : Math.max(MIN_PAGE_CHARS, room - footerChars));
  const page = text.slice(start, end).toWellFormed();
  return {
    text: end < text.length ? `${page}${page.endsWith('\n') ? '' : '\n'}${footer(end)}` : page,
    summary: end - start < text.length ? `${end - start} of ${text.length} characters` : `${text.length} characters`,
  };
}
