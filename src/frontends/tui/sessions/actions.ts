import path from 'node:path';
import { ExpectedError } from '../../../core/errors.ts';
import type { LiveSession } from '../../../core/host.ts';
import { oneLine } from '../../../core/text.ts';
import type { Client } from '../client.ts';
import { confirm } from '../screens/confirm.ts';
import { unstyled } from '../terminal/matches.ts';
import { resumeRows } from '../view/farewell.ts';
import { sessionName } from './names.ts';
import { atStake } from './states.ts';

const quoted = ({ status }: LiveSession): string => `“${oneLine(sessionName(status), 60)}”`;

/** By its number in the switcher, or by words of its title or folder. */
function find({ sessions: { list } }: Client, words: string): LiveSession {
  const has = ({ status }: LiveSession): boolean =>
    `${status?.title} ${status?.cwd}`.toLowerCase().includes(words.toLowerCase());
  const [found, ...more] = /^\d+$/.test(words) ? [list[Number(words) - 1]] : list.filter(has);
  if (found && more.length === 0) return found;
  throw new ExpectedError(
    `${found ? 'Several open sessions match' : 'No open session matches'} ${words}. Ctrl+S lists them.`,
  );
}

export function switchTo(client: Client, words: string): void {
  const { handle } = find(client, words);
  if (handle === client.sessions.handle) throw new ExpectedError('That is the session that you are in.');
  client.sessions.show(handle);
}

/** The model and the permission mode carry over within a workspace, but one workspace's never serve another. */
export async function openBeside({ sessions, status }: Client, typed: string): Promise<void> {
  const folder = typed.replace(/^(["'])(.*)\1$/, '$2');
  const { cwd = '.', model, mode } = status() ?? {};
  const request = folder
    ? { cwd: path.isAbsolute(folder) || /^~($|[\\/])/.test(folder) ? folder : `${cwd}/${folder}` }
    : { cwd, model, permissionMode: mode?.permission };
  sessions.show(await sessions.host.open(request));
}

export async function closeSession(client: Client, session: LiveSession): Promise<void> {
  const { host, list, isRemote } = client.sessions;
  if (list.length < 2 && !isRemote) throw new ExpectedError('This is the only session. /new clears it, /quit leaves.');
  const loss =
    (session.state !== 'idle' && 'is in the middle of its work') ||
    (client.sessions.hasDraft(session.handle) && 'has a draft that you have not sent');
  if (loss && !(await confirm(client, `${quoted(session)} ${loss}. Close it?`, 'Close it'))) return;
  await host.close(session.handle);
  client.notify('info', [`Closed ${quoted(session)}.`, ...resumeRows(session.status).map(unstyled)].join(' '));
}

export async function closeNamed(client: Client, words: string): Promise<void> {
  const { list, handle } = client.sessions;
  const session = words ? find(client, words) : list.find((each) => each.handle === handle);
  if (session) await closeSession(client, session);
}

/** Whether the user wants to quit, although sessions that they cannot see would lose by it. */
export async function confirmQuit(client: Client): Promise<boolean> {
  const { sessions } = client;
  const others = atStake(sessions);
  const isAtWork = ({ state }: LiveSession): boolean => state !== 'idle' && !sessions.isRemote;
  const running = others.filter(isAtWork).length;
  const title = running
    ? `${running === 1 ? 'Another session is' : `${running} other sessions are`} still at work. Quit?`
    : 'A draft in another session is not sent. Quit?';
  const losses = [
    running > 0 && 'turns stop, and can be resumed',
    others.some(({ handle }) => sessions.hasDraft(handle)) && 'drafts are lost',
  ];
  const rows = others.map((other) => [isAtWork(other) ? other.state : 'draft', oneLine(sessionName(other.status), 60)]);
  const answer = await client.ask({
    title,
    body: { kind: 'table', rows },
    choices: [
      { id: 'no', label: 'Stay', key: 'n' },
      { id: 'yes', label: 'Quit', detail: losses.filter(Boolean).join('; '), key: 'y' },
    ],
  });
  return answer?.choice === 'yes';
}
