import { ExpectedError } from '../../core/errors.ts';
import { keepEnds, plural, someOf } from '../../core/text.ts';
import { estimateTokens, fitTokens } from '../../core/tokens.ts';
import { readStatus } from '../../system/git/status.ts';
import { describeError, isExpected } from '../../system/log.ts';
import { type Changes, readChanges } from './changes.ts';
import type { Flow, FlowHost, Writer } from './host.ts';
import { Pieces } from './pieces.ts';
import { commitOf, linesOf, mainBranch, mergeBase } from './refs.ts';

interface Target {
  /** It completes "a review of". */
  name: string;
  range: string[];
  untracked?: string[];
}

/** A model overlooks more in a longer piece, whatever its window. */
const MAX_PIECE_TOKENS = 40_000;
const MAX_PIECE_TOKENS_ON_CPU = 4000;
const MAX_UNASKED_PIECES = 5;
const MAX_UNTRACKED = 2000;
const NO_FINDINGS = /^\W*no findings\W*$/i;

async function since(host: FlowHost, name: string, base: string, tip: string): Promise<Target> {
  return { name, range: [await mergeBase(host.git, base, tip), tip] };
}

/** The uncommitted changes, or with none, the branch's own commits. */
async function usualTarget(host: FlowHost): Promise<Target> {
  const { git, signal } = host;
  const { entries, commit, branch } = await readStatus(git, { signal });
  if (entries.length > 0) {
    const untracked = entries.filter(({ kind }) => kind === 'untracked').map(({ path }) => path);
    if (untracked.length > MAX_UNTRACKED) {
      throw new ExpectedError(
        `There are ${untracked.length} untracked files. Ignore the generated ones, or use /review staged.`,
      );
    }
    const range = commit ? [commit] : await linesOf(git, ['hash-object', '-t', 'tree', '--stdin']);
    return { name: 'the uncommitted changes', range, untracked };
  }
  const main = commit && (await mainBranch(git));
  if (!main || main.id === commit)
    throw new ExpectedError('There are no changes to review. /review BRANCH reviews a branch.');
  return since(host, `${branch ?? 'HEAD'} since ${main.name}`, main.id, commit);
}

/** Undefined when `word` names nothing in the repository. */
async function namedTarget(host: FlowHost, word: string): Promise<Target | undefined> {
  const { git } = host;
  if (word.toLowerCase() === 'staged') return { name: 'the staged changes', range: ['--cached'] };
  const [from = '', to] = word.split(/\.{2,3}/);
  const [named, tip] = await Promise.all([commitOf(git, from || 'HEAD'), commitOf(git, to || 'HEAD')]);
  if (!named || !tip) return undefined;
  if (to !== undefined) return since(host, word, named, tip);
  const main = await mainBranch(git);
  // What this branch grew from is a base, and any other branch is the thing to review.
  const isBase =
    named === main?.id ||
    /^(\w+\/)?(main|master)$/.test(word) ||
    (named !== tip && (await mergeBase(git, named, tip)) === named);
  if (isBase) return since(host, `this branch since ${word}`, named, tip);
  return since(host, `${word} since ${main?.name ?? 'this branch'}`, main?.id ?? tip, named);
}

async function parse(host: FlowHost, argument: string): Promise<{ target: Target; focus: string }> {
  const [, word = '', rest = ''] = /^(\S*)\s*(.*)$/s.exec(argument) ?? [];
  const named = word ? await namedTarget(host, word) : undefined;
  if (named) return { target: named, focus: rest };
  if (word && !rest)
    throw new ExpectedError(`${word} is no branch or commit here. To set a focus, use words: /review look at ${word}`);
  return { target: await usualTarget(host), focus: argument };
}

async function confirmsSize(host: FlowHost, { name }: Writer, count: number): Promise<boolean> {
  if (count <= MAX_UNASKED_PIECES) return true;
  const choices = [
    { id: 'yes', key: 'y', label: 'Review it all', detail: 'esc stops, and keeps the findings so far' },
    { id: 'no', key: 'n', label: 'No' },
  ];
  return (await host.ask({ title: `This takes ${count} requests to ${name}`, choices }))?.choice === 'yes';
}

function noteOmissions(host: FlowHost, { files, secrets }: Changes): void {
  const unread = files.filter(({ hunks }) => hunks.length === 0).map(({ heading }) => heading);
  if (secrets.length > 0) host.notify('info', `Left out, as secret: ${someOf(secrets)}.`);
  if (unread.length > 0) host.notify('info', `Reviewed by name only: ${someOf(unread)}.`);
}

export const review: Flow = async (host, argument) => {
  host.progress({ label: 'Reading the changes' });
  const { target, focus } = await parse(host, argument);
  const changes = await readChanges(host, target.range, target.untracked);
  noteOmissions(host, changes);
  if (changes.files.length === 0) throw new ExpectedError(`There is nothing to review in ${target.name}.`);
  const writer = await host.writer('code-review');
  const pieces = new Pieces(changes.files);
  const ask = (room: number): string =>
    `\n\nReview this${focus && `. The user says: ${fitTokens(focus, room / 4, keepEnds)}`}`;
  const roomIn = (room: number): number =>
    Math.min(room - estimateTokens(ask(room)), writer.isOnCpu ? MAX_PIECE_TOKENS_ON_CPU : MAX_PIECE_TOKENS);
  const count = pieces.count(0, roomIn(writer.room()));
  if (!(await confirmsSize(host, writer, count))) return undefined;

  const findings: string[] = [];
  let [done, requests] = [0, 0];
  try {
    while (done < pieces.length) {
      let next = done;
      const progress = {
        label: `Reviewing ${target.name}`,
        ...((count > 1 || done > 0) && { done, total: pieces.length }),
      };
      const reply = await writer.write(progress, (room) => {
        const piece = pieces.at(done, roomIn(room));
        next = piece.next;
        return piece.text + ask(room);
      });
      [done, requests] = [next, requests + 1];
      if (NO_FINDINGS.test(reply)) continue;
      findings.push(reply);
      host.show({ kind: 'markdown', text: reply });
    }
  } catch (error) {
    if (done === 0 || !(host.signal.aborted || isExpected(error))) throw error;
    if (!host.signal.aborted) host.notify('error', describeError(error));
  }
  const extent =
    done < pieces.length
      ? `only the first ${Math.floor((100 * done) / pieces.length)}% of ${target.name}`
      : target.name;
  const size = `${plural(changes.files.length, 'file')}${requests > 1 ? `, in ${requests} pieces` : ''}`;
  await host.hand(
    `The user had a model review ${extent}, from the diff alone. Paths are from the repository's top. Check a finding before you act on it.`,
    findings.join('\n') || 'No findings.',
  );
  const outcome = findings.length > 0 ? 'The main model gets the findings with your next message.' : 'No findings.';
  return `${writer.name} reviewed ${extent} (${size}). ${outcome}`;
};
