import type { Preferences } from '../../../core/preferences-service.ts';
import type { Session } from '../../../core/session.ts';

/** Undefined when the session has just been closed or its host lost, which its events go on to tell. */
export async function readPreferences(session: Pick<Session, 'service'>): Promise<Preferences | undefined> {
  return (await session.service('preferences')).get().catch(() => undefined);
}
