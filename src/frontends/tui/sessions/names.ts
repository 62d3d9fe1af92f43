import type { Status } from '../../../core/session.ts';
import { baseName } from '../terminal/layout.ts';

/** Its title, or before the first message its folder's name. */
export const sessionName = (status: Status | undefined): string =>
  status ? status.title || baseName(status.cwd) : 'New session';
