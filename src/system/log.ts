import fs from 'node:fs';
import path from 'node:path';
import { codeOf, ExpectedError, messageOf } from '../core/errors.ts';
import { makePrivateFolder } from './files/private-file.ts';
import { redact } from './secrets/redact.ts';

const isDebugging = process.env.OXBOW_LOG?.toLowerCase() === 'debug';
let logFolder: string | undefined;
let logFile: string | undefined;

/** Says where this run's log goes. The file appears with its first line. */
export function startLog(cacheFolder: string): void {
  logFolder = path.join(cacheFolder, 'logs');
  logFile = undefined;
  debug('start', { version: VERSION, node: process.version, platform: process.platform });
}

function append(line: string): boolean {
  if (!logFolder) return false;
  const now = new Date().toISOString();
  logFile ??= path.join(logFolder, `${now.slice(0, 19).replaceAll(':', '')}-${process.pid}.log`);
  try {
    makePrivateFolder(logFolder);
    fs.appendFileSync(logFile, `${now} ${redact(line)}\n`, { mode: 0o600 });
    return true;
  } catch {
    return false;
  }
}

/** One line of the log, under `OXBOW_LOG=debug`. */
export function debug(event: string, detail: object = {}): void {
  if (isDebugging) append(`${event} ${JSON.stringify(detail)}`);
}

/** Whether `error` comes from the user, a server or the operating system, and not from a bug. */
export function isExpected(error: unknown): boolean {
  return error instanceof ExpectedError || /^E[A-Z0-9]+$/.test(codeOf(error) ?? '');
}

/** "EACCES: permission denied, mkdir 'x.lock.7'" as "Cannot use x: permission denied." */
function plainMessage(error: unknown): string {
  const cause = /^E[A-Z]+: (.*?), \w+/.exec(messageOf(error))?.[1];
  const { path: file } = error as NodeJS.ErrnoException;
  if (error instanceof ExpectedError || !cause || !file) return messageOf(error);
  if (codeOf(error) === 'ENOENT' && path.dirname(file) === path.join(PACKAGE_ROOT, 'dist'))
    return 'Oxbow was upgraded or removed while it ran. Restart it, or its host: the sessions are stored.';
  const ownFile = file.replace(/\.(lock\.\d+|\d+\.tmp)$/, '');
  const advice = ownFile === file ? '' : ' --home DIR or OXBOW_HOME keeps Oxbow’s files elsewhere.';
  return `Cannot use ${ownFile}: ${cause}.${advice}`;
}

/** What to tell the user about `error`. A bug's stack goes to the log, whose path the message gives. */
export function describeError(error: unknown): string {
  const expected = isExpected(error);
  const message = redact(expected ? plainMessage(error) : `Oxbow hit a bug: ${messageOf(error)}`);
  if (expected && !isDebugging) return message;
  const logged = append(
    `error (oxbow ${VERSION}, node ${process.version}) ${error instanceof Error ? error.stack : error}`,
  );
  return logged ? `${message}\nLog: ${logFile}` : message;
}
