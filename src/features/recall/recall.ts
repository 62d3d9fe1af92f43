import { ExpectedError } from '../../core/errors.ts';
import { roomFor } from '../../core/long-output.ts';
import { termsOf } from '../../core/terms.ts';
import { plural } from '../../core/text.ts';
import type { RunContext, ToolOutput } from '../../core/tool.ts';
import { archiveOf, type Item, itemsOf, type RecallSources } from './archive.ts';
import { type Hit, rank } from './rank.ts';

const MAX_HITS = 8;
const MAX_EXCERPT_CHARS = 600;
const MIN_EXCERPT_CHARS = 60;
/** Enough for one hit. */
const MIN_RESULT_CHARS = 300;
/** A hit this far below the best has little of the query. */
const MIN_SCORE_SHARE = 0.3;
/** Bounds the work on a session that holds one text thousands of times. */
const MAX_HITS_TRIED = 200;
const FOOTER = '[More of one: read_output {"id","offset"}]';

/** About `room` characters around the hit, from the start of a line or a word where one is near. */
function excerptOf(text: string, { start, end }: Hit, room: number): { offset: number; excerpt: string } {
  const lead = Math.max(0, Math.floor((room - (end - start)) / 3));
  const from = Math.max(0, Math.min(start - lead, text.length - room));
  const before = text.slice(from, start);
  const offset = from === 0 ? 0 : from + (before.includes('\n') ? before.indexOf('\n') : before.indexOf(' ')) + 1;
  const excerpt = text.slice(offset, offset + room);
  if (offset + room >= text.length) return { offset, excerpt: excerpt.trimEnd().toWellFormed() };
  return { offset, excerpt: `${excerpt.slice(0, -1).trimEnd().toWellFormed()}…` };
}

function headingOf({ id, about }: Item, offset: number): string {
  return `[id ${id}${offset ? ` offset ${offset}` : ''}${about ? `: ${about}` : ''}]`;
}

/** A background job's calls share one file, which is searched once. */
function searched(items: Item[]): Item[] {
  const keyOf = ({ files }: Item): string => files?.join() ?? '';
  const latest = new Map(items.map((item) => [keyOf(item), item]));
  return items.filter((item) => item.isSearched && (!keyOf(item) || latest.get(keyOf(item)) === item));
}

export async function recall(sources: RecallSources, query: string, context: RunContext): Promise<ToolOutput> {
  const terms = termsOf(query);
  if (terms.length === 0) throw new ExpectedError('query has no word. Give a few that the text would hold.');
  const viewed = itemsOf(
    sources.inView().map((message) => ({ type: 'message', message })),
    sources.outputDir,
  );
  const inView = new Set(viewed.map((item) => item.text()));
  const hits = await rank(searched(archiveOf(sources)), terms, inView, context.signal);
  const best = hits[0];
  if (!best) return { text: 'Nothing in this session has those words. Try others.', summary: 'nothing found' };

  const shown = new Map<string, string>();
  const covered: Pick<Hit, 'item' | 'start' | 'end'>[] = [];
  let loaded = { item: best.item, text: best.item.text() };
  const sample = loaded.text.slice(best.start, best.start + MAX_EXCERPT_CHARS);
  let left = Math.max(roomFor(sample, context.maxChars), Math.min(context.maxChars, MIN_RESULT_CHARS)) - FOOTER.length;
  for (const hit of hits.slice(0, MAX_HITS_TRIED)) {
    if (shown.size === MAX_HITS || hit.score < best.score * MIN_SCORE_SHARE) break;
    if (covered.some(({ item, start, end }) => item === hit.item && hit.start >= start && hit.end <= end)) continue;
    const free = left - headingOf(hit.item, hit.start).length - 2;
    // The better a hit, the more room it gets.
    const room = Math.min(
      MAX_EXCERPT_CHARS,
      free,
      Math.max(Math.floor(left / 3), hit.end - hit.start + 2 * MIN_EXCERPT_CHARS),
    );
    if (room < MIN_EXCERPT_CHARS) break;
    if (loaded.item !== hit.item) loaded = { item: hit.item, text: hit.item.text() };
    const surroundings = loaded.text.slice(Math.max(0, hit.start - MIN_EXCERPT_CHARS), hit.end + 2 * MIN_EXCERPT_CHARS);
    if (shown.has(surroundings)) continue;
    const { offset, excerpt } = excerptOf(loaded.text, hit, room);
    const block = `${headingOf(hit.item, offset)}\n${excerpt}\n`;
    shown.set(surroundings, block);
    covered.push({ item: hit.item, start: offset, end: offset + excerpt.length });
    left -= block.length;
  }
  return { text: [...shown.values(), FOOTER].join(''), summary: plural(shown.size, 'place') };
}
