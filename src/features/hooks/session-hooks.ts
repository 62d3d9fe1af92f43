// The hooks around a session's start, its prompts and its answers.
import type { Admission, MessageScope, WorkScope } from '../../core/feature.ts';
import type { HookEvent } from '../../core/hook.ts';
import type { JsonObject } from '../../core/json.ts';
import type { Message } from '../../core/message.ts';
import type { Said } from '../../core/session.ts';
import { keepEnds, oneLine } from '../../core/text.ts';
import { CallHooks } from './call-hooks.ts';
import type { HooksOptions } from './options.ts';
import { type Answered, nameOf, noteOf, Runner } from './runner.ts';

/** How often in one turn Stop hooks may send the model back to work. */
const MAX_STOPS = 8;

const contextsOf = (answers: Answered[]): (string | undefined)[] =>
  answers.map(({ context, plain }) => context ?? plain);

export class SessionHooks {
  readonly calls: CallHooks;
  readonly #runner: Runner;
  #hasStarted = false;
  /** The context as the last request found it. */
  #seen?: { first?: Message; reductions: number };

  constructor(
    private readonly options: HooksOptions,
    private readonly turn: () => { hasChanges: boolean; stops: number },
  ) {
    this.#runner = new Runner(options);
    this.calls = new CallHooks(options, this.#runner, () => turn().hasChanges);
  }

  async beforeMessage({ text }: Said, { signal, roomChars }: MessageScope): Promise<Admission> {
    if (!this.#hasStarted) {
      // They wait in the session, since this prompt may yet be refused.
      for (const note of await this.#start(this.options.source, signal, roomChars() / 2)) this.options.tell(note);
      this.#hasStarted = !signal.aborted;
    }
    const answers = await this.#run('UserPromptSubmit', { prompt: text }, signal);
    const block = answers.find(({ decision, stopReason }) => decision === 'block' || stopReason !== undefined);
    if (!block) return { notes: noteOf('A UserPromptSubmit hook says:', contextsOf(answers), roomChars() / 2) };
    const why = block.stopReason || block.reason;
    return { refusal: `The ${nameOf(block.hook)} blocked this message${why ? `: ${keepEnds(why, 2000)}` : '.'}` };
  }

  /** A compaction or a fresh context drops what the hooks said at the start. */
  async beforeRequest({ signal, maxChars }: WorkScope): Promise<string[]> {
    const { messages, reductions } = this.options.context();
    const seen = this.#seen;
    this.#seen = { first: messages[0], reductions: reductions.length };
    if (!seen) return [];
    const since = reductions.slice(seen.reductions);
    if (since.some(({ how }) => how === 'summary' || how === 'trim'))
      return this.#start('compact', signal, maxChars / 2);
    return since.length === 0 && messages[0] !== seen.first ? this.#start('clear', signal, maxChars / 2) : [];
  }

  async afterAnswer(answer: string, { signal, maxChars, asCommand }: WorkScope): Promise<string[]> {
    const { notify, subagent } = this.options;
    const turn = this.turn();
    const fields = { stop_hook_active: turn.stops > 0, last_assistant_message: answer };
    const run = (): Promise<Answered[]> =>
      this.#run(subagent ? 'SubagentStop' : 'Stop', fields, signal, subagent?.type);
    const answers = await (turn.hasChanges ? asCommand('Stop hooks', run) : run());
    const halt = answers.find(({ stopReason }) => stopReason !== undefined);
    if (halt?.stopReason) notify('info', keepEnds(halt.stopReason, 2000));
    const objections = answers.filter(({ decision, context }) => decision === 'block' || context);
    const [first] = objections;
    if (halt || !first) return [];
    const reasons = objections.flatMap(({ reason, context }) => [reason ?? (context ? '' : 'Go on.'), context]);
    const gist = oneLine(reasons.filter(Boolean).join(' '), 200);
    if (++turn.stops > MAX_STOPS) {
      notify(
        'warning',
        `Ending the turn, though the ${nameOf(first.hook)} still objects after ${MAX_STOPS} tries: ${gist}`,
      );
      return [];
    }
    notify('info', `A Stop hook sends the model back to work: ${gist}`);
    return noteOf('A Stop hook says that you are not done:', reasons, maxChars);
  }

  dispose(): void {
    this.#runner.dispose();
  }

  async #start(source: string, signal: AbortSignal, maxChars: number): Promise<string[]> {
    const answers = await this.#run('SessionStart', { source }, signal, source);
    for (const { hook, decision, reason = 'no reason given' } of answers) {
      if (decision === 'block') this.options.notify('warning', `The ${nameOf(hook)} failed: ${oneLine(reason, 300)}`);
    }
    return noteOf('A SessionStart hook says:', contextsOf(answers), maxChars);
  }

  /** Without a `subject`, matchers do not count. */
  #run(event: HookEvent, fields: JsonObject, signal: AbortSignal, subject?: string): Promise<Answered[]> {
    const fitting = this.#runner.hooksOf(event).filter(({ fits }) => subject === undefined || fits(subject));
    return this.#runner.run(
      fitting.map(({ hook }) => ({ hook, fields })),
      signal,
    );
  }
}
