import type { PrepareCommand } from '../../core/command.ts';
import { ExpectedError } from '../../core/errors.ts';
import type { AnswerScope } from '../../core/feature.ts';

export interface Verdict {
  isMet: boolean;
  /** For the user: a sentence. */
  report: string;
  /** For the model. */
  evidence?: string;
}

const SILENT = { display: { kind: 'output', text: '' } } as const;

/** Only the exit code decides. A command that is refused, or cannot start, has decided nothing. */
export async function runCheck(
  command: string,
  isTyped: boolean,
  prepareCommand: PrepareCommand,
  scope: AnswerScope,
): Promise<Verdict> {
  let ending: string | undefined;
  let isMet = false;
  const call = await prepareCommand(command, ({ exitCode, stopped, output, plain }, maxChars) => {
    isMet = exitCode === 0;
    ending = stopped ?? `exit ${exitCode}`;
    // The call is not in the log, so the model could not ask for the rest of its output.
    return {
      ...plain(ending, maxChars),
      stored: undefined,
      summary: isMet ? undefined : ending,
      ...(!isMet && !output.trim() && SILENT),
    };
  });
  // To type a command answers the ordinary question about it, but no warning.
  const { text, summary } = await scope.run('check', call, isTyped ? { verdict: 'allow' } : undefined);
  if (ending === undefined) throw new ExpectedError(`The check could not be run: ${summary ?? text}.`);
  return { isMet, report: isMet ? `\`${command}\` passed.` : `The last check failed (${ending}).`, evidence: text };
}
