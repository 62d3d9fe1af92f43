// Picks the files that are worth reading, from the counts of words alone.
import path from 'node:path';
import { statsOf } from '../../system/file-stamp.ts';
import type { Work } from '../../system/work.ts';
import { type Corpus, MAX_FILE_BYTES, type Tally } from './corpus.ts';
import { kindWeigher } from './file-kind.ts';
import type { Query } from './query.ts';

const MAX_WEIGHED = 500;
const MAX_READ = 60;
const MAX_READ_BYTES = 2e6;
const USUAL_BYTES = 8000;
const NAME_WEIGHT = 0.8;
const FOLDER_WEIGHT = 0.35;
/** For a term that was too short to be counted. */
const UNKNOWN_RARITY = 1.5;

export interface Candidate {
  file: string;
  /** What the words in its path add. */
  pathScore: number;
  /** By its kind. */
  weight: number;
}

export interface Shortlist {
  candidates: Candidate[];
  /** For each term. */
  rarities: number[];
}

/** BM25: each further use of a word tells less, and less again in a long file. */
export function textScore(counts: ArrayLike<number>, rarities: number[], bytes: number, from = 0): number {
  const half = 1.2 * (0.3 + (0.7 * bytes) / USUAL_BYTES);
  let score = 0;
  for (let term = 0; term < rarities.length; term++) {
    const count = counts[from + term] as number;
    score += ((rarities[term] as number) * count) / (count + half);
  }
  return score;
}

export function rarityOf(terms: number, rarities: number[]): number {
  let sum = 0;
  for (let term = 0; terms >> term; term++) if (terms & (1 << term)) sum += rarities[term] as number;
  return sum;
}

function raritiesOf({ counts }: Tally, { probes }: Query): number[] {
  const files = probes.map(() => 0);
  let matching = 0;
  for (let row = 0; row < counts.length; row += probes.length) {
    let isMatch = false;
    for (let term = 0; term < probes.length; term++) {
      if (counts[row + term] === 0) continue;
      files[term] = (files[term] as number) + 1;
      isMatch = true;
    }
    if (isMatch) matching++;
  }
  return files.map((count, term) =>
    probes[term] ? Math.log(1 + (3 * matching + 1) / (count + 1)) ** 0.8 : UNKNOWN_RARITY,
  );
}

function pathScoresOf({ files, names }: Tally, { find }: Query, rarities: number[]): Float32Array {
  const scores = new Float32Array(files.length);
  let [file, end, nameStart, inName, inFolder] = [-1, -1, 0, 0, 0];
  find(names, (term, at) => {
    if (at > end) {
      for (; at > end; file++) end = names.indexOf('\0', end + 1);
      nameStart = end;
      while (nameStart > 0 && names[nameStart - 1] !== path.sep && names[nameStart - 1] !== '\0') nameStart--;
      inName = inFolder = 0;
    }
    if (at < nameStart) inFolder |= 1 << term;
    else inName |= 1 << term;
    scores[file] = NAME_WEIGHT * rarityOf(inName, rarities) + FOLDER_WEIGHT * rarityOf(inFolder & ~inName, rarities);
  });
  return scores;
}

/** The indexes of the best files, if all were of one size and kind. */
function likeliest({ files, counts }: Tally, rarities: number[], pathScores: Float32Array): number[] {
  const scores = pathScores.slice();
  for (let at = 0; at < files.length; at++) {
    scores[at] = (scores[at] as number) + textScore(counts, rarities, USUAL_BYTES, at * rarities.length);
  }
  const least = Math.max(Number.MIN_VALUE, scores.toSorted().at(-MAX_WEIGHED) ?? 0);
  const best: { at: number; file: string; score: number }[] = [];
  for (let at = 0; at < files.length; at++) {
    const score = scores[at] as number;
    if (score >= least) best.push({ at, file: files[at] as string, score });
  }
  return best
    .sort(byScore)
    .slice(0, MAX_WEIGHED)
    .map(({ at }) => at);
}

export const byScore = (a: { score: number; file: string }, b: { score: number; file: string }): number =>
  b.score - a.score || (a.file < b.file ? -1 : 1);

export function* shortlist({ root, walk }: Corpus, query: Query, tally: Tally): Work<Shortlist> {
  const rarities = raritiesOf(tally, query);
  yield;
  const pathScores = pathScoresOf(tally, query, rarities);
  yield;
  const rootLength = path.join(root, path.sep).length;
  const weigh = kindWeigher(query.text);
  const weighed: (Candidate & { score: number; bytes: number })[] = [];
  for (const at of likeliest(tally, rarities, pathScores)) {
    const [file, pathScore] = [tally.files[at] as string, pathScores[at] as number];
    const bytes = walk.hides?.(file) ? undefined : statsOf(file)?.size;
    if (bytes === undefined || bytes > MAX_FILE_BYTES) continue;
    const weight = weigh(file.slice(rootLength).replaceAll(path.sep, '/'));
    // Counts stop growing at the highest level, so sizes must too.
    const inText = textScore(tally.counts, rarities, Math.min(bytes, 5 * USUAL_BYTES), at * rarities.length);
    weighed.push({ file, pathScore, weight, score: weight * (pathScore + inText), bytes });
    yield;
  }
  let room = MAX_READ_BYTES;
  const fits = ({ bytes }: { bytes: number }): boolean => {
    if (bytes > room) return false;
    room -= bytes;
    return true;
  };
  return { candidates: weighed.sort(byScore).slice(0, MAX_READ).filter(fits), rarities };
}
