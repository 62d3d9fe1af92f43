import type { Status } from '../../../core/session.ts';

export const folderName = ({ cwd }: Status): string => cwd.replace(/^.*[\\/](?=.)/, '');

/** Its title, or before the first message its folder's name. */
export const sessionName = (status: Status | undefined): string =>
  status ? status.title || folderName(status) : 'New session';
