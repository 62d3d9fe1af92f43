// What the model is told where the files and its conversation have parted ways. It is worked out afresh for each
// turn, since a rewind can discard the very message that told it.
import type { TurnInfo } from '../../core/feature.ts';
import type { Standing } from './ledger.ts';

export interface ConversationView {
  sessionId: string;
  /** Those still in the conversation. */
  turns(): TurnInfo[];
  /** Every note that the model has or is about to get, oldest first. */
  notes(): string[];
  /** Tells the model something with the next message. */
  tell(note: string): void;
}

const OPENINGS = {
  undone: 'The user undid your changes to files, which are now as they were before',
  redone: 'The user brought back the changes to files that you made for',
  kept: 'The user removed part of this conversation, but the files keep the changes made in it for',
  gone: 'The user undid the changes to files from a removed part of this conversation, made for',
};
type Situation = keyof typeof OPENINGS;

/** The most names of each sort in a note. */
export const MAX_NAMED = 12;

function situationOf({ isUndone }: Standing, isInConversation: boolean): Situation {
  if (isInConversation) return isUndone ? 'undone' : 'redone';
  return isUndone ? 'gone' : 'kept';
}

function listOf(names: string[]): string {
  const distinct = [...new Set(names)].map((name) => JSON.stringify(name));
  return distinct.slice(0, MAX_NAMED).join(', ') + (distinct.length > MAX_NAMED ? ' and more' : '');
}

/** The ids at its end are how a later turn finds what the model knows. */
function noteOf(situation: Situation, standings: Standing[]): string {
  const left = standings.flatMap((standing) => (situation === 'kept' ? [] : standing.left));
  const files = standings.flatMap((standing) => standing.files).filter((file) => !left.includes(file));
  return [
    `${OPENINGS[situation]} ${listOf(standings.map(({ title }) => title))}.`,
    files.length > 0 && `Files: ${listOf(files)}.`,
    left.length > 0 && `These could not be restored, and are as they were left: ${listOf(left)}.`,
    `Read a file again before you rely on it. (Checkpoints: ${standings.map(({ id }) => id).join(' ')})`,
  ]
    .filter(Boolean)
    .join(' ');
}

export function notesFor(ledger: Standing[], conversation: ConversationView): string[] {
  const turns = new Set(conversation.turns().map(({ id }) => id));
  const own = ledger.filter(({ id, sessionId }) => turns.has(id) || sessionId === conversation.sessionId);
  const told = own.length > 0 ? conversation.notes().filter((note) => note.startsWith('The user ')) : [];
  const news = new Map<Situation, Standing[]>();
  for (const standing of own) {
    const situation = situationOf(standing, turns.has(standing.id));
    const last = told.findLast((note) => note.includes(standing.id));
    const goesWithoutSaying = (situation === 'redone' || situation === 'gone') && standing.left.length === 0;
    if (last ? last.startsWith(OPENINGS[situation]) : goesWithoutSaying) continue;
    news.set(situation, [...(news.get(situation) ?? []), standing]);
  }
  return [...news].map(([situation, standings]) => noteOf(situation, standings));
}
