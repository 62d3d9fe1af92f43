import type { JsonObject } from '../../core/json.ts';
import type { SessionEvent } from '../../core/session.ts';
import type { TranscriptService } from '../../core/transcript-service.ts';
import { escaped } from './markdown.ts';
import type { Narrator } from './narrator.ts';

const ITEMS_AT_ONCE = 200;

/**
 * Tells all of a stored session. `history` is its end as `opened` gave it, which also has the calls that a crash left
 * without a result. `sent` settles once the editor has taken what was told.
 */
export async function replay(
  transcript: TranscriptService,
  history: SessionEvent[],
  narrator: Narrator,
  sent: () => Promise<void>,
): Promise<void> {
  const lastTurn = history.slice(history.findLastIndex(({ type }) => type === 'user') + 1);
  const untold = new Map(lastTurn.flatMap((event) => (event.type === 'call_end' ? [[event.id, event]] : [])));
  const { count } = await transcript.extent();
  let isInUserMessage = false;
  let args: JsonObject | undefined;
  for (let from = 0; from < count; from += ITEMS_AT_ONCE) {
    for (const event of (await transcript.items(from, ITEMS_AT_ONCE)).flat()) {
      if (event.type === 'user') narrator.user(event.text);
      else if (event.type === 'call_output' && isInUserMessage) narrator.user(`\n${event.text.trimEnd()}`, true);
      else if (event.type === 'call_start') args = event.args;
      else if (event.type === 'call_end') narrator.end(event, args);
      else if (event.type === 'turn_end' && event.error) narrator.say(`**Error:** ${escaped(event.error)}`);
      else if (event.type !== 'reduced') narrator.tell(event);
      if (event.type === 'call_end') untold.delete(event.id);
      if (event.type !== 'call_output' && event.type !== 'attached') isInUserMessage = event.type === 'user';
    }
    await sent();
  }
  for (const event of untold.values()) narrator.tell(event);
}
