import type { Entry } from './record.ts';

export interface Timeline {
  /** The entries that no rewind has discarded. */
  entries: Entry[];
  /** The ids of the rewinds that no turn has followed, oldest first. */
  reversible: string[];
}

/** What the user chose for the session as a whole stays when its conversation goes back. */
const outlivesRewind = ({ type }: Entry): boolean => type === 'setup' || type === 'model' || type === 'plan';

export function timelineOf(log: readonly Entry[]): Timeline {
  const entries: Entry[] = [];
  let cuts: { id: string; at: number; discarded: Entry[] }[] = [];
  /** Puts `replacement` in the place of the conversation from `at` on, and returns what was there. */
  function replace(at: number, replacement: Entry[]): Entry[] {
    const tail = entries.splice(at);
    for (const entry of [...replacement, ...tail.filter(outlivesRewind)]) entries.push(entry);
    return tail.filter((entry) => !outlivesRewind(entry));
  }
  for (const entry of log) {
    if (entry.type === 'rewind') {
      const at = entries.findLastIndex((other) => other.type === 'message' && other.turn === entry.turn);
      if (at >= 0 && entry.isFinal) replace(at, []);
      else if (at >= 0) cuts.push({ id: entry.id, at, discarded: replace(at, []) });
    } else if (entry.type === 'redo') {
      const cut = cuts.at(-1)?.id === entry.rewind ? cuts.pop() : undefined;
      if (cut) replace(cut.at, cut.discarded);
    } else {
      if (entry.type === 'message' && entry.turn) cuts = [];
      entries.push(entry);
    }
  }
  return { entries, reversible: cuts.map(({ id }) => id) };
}
