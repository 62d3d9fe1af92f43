import type { OwnCommand } from './client.ts';

/** The commands that need the terminal. All others are the engine's, so that every client has them. */
export const OWN_COMMANDS: OwnCommand[] = [];
