// Scripts on the host. They are Oxbow's own fixed text: whatever a user has named travels on standard input.
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import type { ClientChannel } from 'ssh2';
import { ExpectedError } from '../../core/errors.ts';
import { oneLine } from '../../core/text.ts';
import type { Connection } from './connection.ts';

export interface Script {
  channel: ClientChannel;
  /** Rejects unless it ends well. Its output has to be read meanwhile. */
  ended: Promise<void>;
}

/** `lines` hold no `'`, `\` or `!`, so that every login shell, fish and csh too, passes them on as they are. */
export async function startScript(connection: Connection, purpose: string, lines: string[]): Promise<Script> {
  const channel = await connection.exec(`sh -c '${lines.join('; ')}'`);
  const complaint = text(channel.stderr);
  const ended = new Promise((resolve) => channel.on('close', resolve)).then(async (code) => {
    if (code === 0) return;
    if (!connection.isOpen) throw new ExpectedError(`${connection.lost().message} The same command goes on from here.`);
    const cause = oneLine((await complaint).slice(-400), 400) || `it ended with ${code ?? 'a signal'}`;
    throw new ExpectedError(`Cannot ${purpose} on ${connection.host.target}: ${cause}`);
  });
  ended.catch(() => {});
  return { channel, ended };
}

/** Gives its output. */
export async function runScript(
  connection: Connection,
  purpose: string,
  lines: string[],
  input?: Readable,
): Promise<string> {
  const { channel, ended } = await startScript(connection, purpose, lines);
  let output = '';
  channel.setEncoding('utf8').on('data', (chunk: string) => {
    output += chunk;
  });
  if (input) input.pipe(channel);
  else channel.end();
  await ended;
  return output;
}
