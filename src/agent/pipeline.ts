import type { Feature } from '../core/feature.ts';
import type { JsonObject } from '../core/json.ts';
import { MAX_SUBJECT_CHARS, subjectOf } from '../core/message.ts';
import type { Permit } from '../core/permission.ts';
import type { CallReport } from '../core/session.ts';
import { keepEnds, oneLine } from '../core/text.ts';
import type { Action, CallContext, Facts, PreparedCall, ScriptView, ToolOutput } from '../core/tool.ts';
import { debug, describeError } from '../system/log.ts';
import { redact } from '../system/secrets.ts';
import type { Approvals, Refusal } from './approval.ts';
import type { Call, CallResult, CallScope } from './call.ts';
import { capResult } from './cap.ts';
import { permitFor, Refused, stanceOn } from './further.ts';
import { Nest } from './nest.ts';
import { asChange, followUp, screen, workScope } from './screening.ts';
import type { Toolbox } from './toolbox.ts';

export type { Call, CallResult, CallScope };

interface Prepared {
  prepared: PreparedCall;
  input?: JsonObject;
  ignored: string[];
}

/** A call on its way to a decision. One of the user's own has no `input`, and is not screened. */
interface Candidate {
  id: string;
  name: string;
  input?: JsonObject;
  prepared: PreparedCall;
  isEdited?: boolean;
  /** No tool of ours could prepare it anew. */
  isFixed?: boolean;
  notes: string[];
}

type Cleared = (Candidate & { permit: Permit }) | { refusal: Refusal; stop?: string };

const CANNOT_REWRITE = {
  text: 'A hook of the user’s would rewrite this call, which cannot be rewritten.',
  summary: 'a hook would rewrite it',
};

/** The one way that any call runs: validate, prepare, screen, decide, checkpoint, run, cap. It gives one result and never throws. */
export class Pipeline {
  constructor(
    private readonly toolbox: Toolbox,
    private readonly approvals: Approvals,
    private readonly features: readonly Feature[],
    private readonly outputDir: string,
  ) {}

  /** The model has begun to write a call of this tool. */
  expect(name: string): void {
    const tool = this.toolbox.find(name);
    if (tool && !tool.readOnly) for (const feature of this.features) feature.expectChange?.(tool.name);
  }

  expectEnd(): void {
    for (const feature of this.features) feature.expectEnd?.();
  }

  /** Whether a call may overlap its neighbours now. Until the reply is stored, none may leave a trace. */
  mayOverlap({ part }: Call, isReplyStored: boolean): boolean {
    const tool = this.toolbox.find(this.toolbox.unwrap(part).name);
    return Boolean(tool?.readOnly || (tool?.delegates && isReplyStored));
  }

  nameOf({ part }: Call): string {
    return this.toolbox.unwrap(part).name;
  }

  async run({ part, problem, prepared: given, isScreened }: Call, scope: CallScope): Promise<CallResult> {
    const { signal, maxChars, emit, script } = scope;
    const { id } = part;
    const reaching = given || problem ? undefined : this.toolbox.reach(part, signal);
    const absences = reaching ? await reaching : [];
    const { name, args } = this.toolbox.unwrap(part);
    let subject = subjectOf(args);
    const result = (
      output: ToolOutput,
      report: Pick<CallReport, 'outcome' | 'neededApproval' | 'neededRules'>,
    ): CallResult => {
      const { text, storedIn } = script
        ? { text: redact(output.text) }
        : capResult(output, id, maxChars, this.outputDir);
      const { summary, display } = output;
      debug('call', { name, outcome: report.outcome, chars: text.length });
      return {
        output: { ...output, text },
        storedIn,
        report: { id, name, subject, summary, display, ...report },
        effects: [],
      };
    };
    const failed = (text: string): CallResult =>
      result({ text, isError: true, display: { kind: 'output', text: keepEnds(text, 1000) } }, { outcome: 'error' });
    const denied = ({ neededApproval, neededRules, ...output }: Refusal): CallResult =>
      result({ ...output, isError: true }, { outcome: 'denied', neededApproval, neededRules });
    const cancelled = (): CallResult =>
      result({ text: 'Not run: the user interrupted.', isError: true }, { outcome: 'cancelled' });

    if (signal.aborted) return cancelled();
    if (problem) return failed(problem);
    let endTurn: (() => void) | undefined;
    let nested: Nest | undefined;
    const folded = (own: CallResult): CallResult => nested?.fold(own) ?? own;
    try {
      const prepare = async (): Promise<Prepared> =>
        given
          ? { prepared: given, input: isScreened ? args : undefined, ignored: [] }
          : this.#prepare(name, args, script, absences);
      const first = await prepare();
      for (const { waitForTurn } of this.features)
        if (waitForTurn) endTurn ??= await waitForTurn(first.prepared.effects, signal);
      const { prepared, input, ignored } = endTurn ? await prepare() : first;
      // A script would never read the note.
      if (script && ignored.length > 0) return failed(`${name} has no such argument: ${ignored.join(', ')}`);
      subject = oneLine(prepared.subject, MAX_SUBJECT_CHARS);
      const head = { id, name, subject, args };
      const candidate = { id, name, input, prepared, notes: [], isFixed: given !== undefined };
      const cleared = await this.#clear(candidate, { ...scope, head });
      if (signal.aborted) return cancelled();
      if ('refusal' in cleared) return { ...denied(cleared.refusal), stop: cleared.stop };
      const { prepared: call, permit, isEdited, notes } = cleared;
      const { effects } = call;
      subject = oneLine(call.subject, MAX_SUBJECT_CHARS);
      emit({ type: 'call_start', id, name, subject, args });
      const onOutput = (text: string): void => emit({ type: 'call_output', id, text: redact(text) });
      const further: CallContext['further'] = async (action, input) => {
        const info = input && !given ? { id, name, input, effects: action.effects } : undefined;
        const stance = info && (await stanceOn(this.features, info, action.subject, scope));
        return this.#runGuarded(action, await permitFor(name, action, this.approvals, { ...scope, stance }), context);
      };
      const context: CallContext = {
        callId: id,
        signal,
        maxChars,
        onOutput,
        further,
        isForScript: script !== undefined,
        isAsking: () => this.approvals.isAsking(),
        describeTools: (wanted) => this.toolbox.describe(wanted, signal, maxChars),
        nest: (inner) => {
          nested ??= new Nest(this, { id, name }, scope);
          return nested.call(inner);
        },
      };
      const own = await this.#runGuarded(call, permit, context);
      const info = { id, name, input: cleared.input ?? {}, effects };
      const sequel = await followUp(
        given && !script ? [] : this.features,
        info,
        own,
        workScope(this.features, signal, maxChars),
      );
      const { output, stop } = sequel;
      if (isEdited) output.text = `The user changed the call to: ${call.subject}\n${output.text}`;
      if (ignored.length > 0) output.text += `\n[Ignored, as ${name} has no such argument: ${ignored.join(', ')}]`;
      const outcome = !output.isError ? 'ok' : signal.aborted ? 'cancelled' : 'error';
      return folded({ ...result(output, { outcome }), effects, notes: [...notes, ...sequel.notes], stop });
    } catch (error) {
      if (signal.aborted) return folded(cancelled());
      return folded(
        error instanceof Refused ? { ...denied(error.refusal), stop: error.stop } : failed(describeError(error)),
      );
    } finally {
      endTurn?.();
    }
  }

  /** The result's text and facts, with what features add. `told` has facts that are about to be logged before it. */
  withAddenda(
    { output, effects, notes = [] }: CallResult,
    maxChars: number,
    told: Facts = {},
  ): { text: string; facts?: Facts } {
    let { facts } = output;
    let text = [output.text, ...notes.map(redact)].join('\n\n');
    for (const feature of effects.length > 0 ? this.features : []) {
      const addendum = feature.afterCall?.(effects, maxChars);
      if (!addendum || (addendum.facts && Object.keys(addendum.facts).every((key) => key in told))) continue;
      text += `\n\n${addendum.text}`;
      facts = { ...facts, ...addendum.facts };
    }
    return { text, facts };
  }

  async #prepare(name: string, args: JsonObject, script?: ScriptView, absences: string[] = []): Promise<Prepared> {
    const { tool, input, ignored } = this.toolbox.resolve(name, args, absences);
    return { prepared: await tool.prepare(input, script), input: input as JsonObject, ignored };
  }

  #runGuarded<Result>(call: Action<Result>, permit: Permit, context: CallContext): Promise<Result> {
    const run = (): Promise<Result> => call.run({ ...context, confinement: permit.confinement });
    return asChange(this.features, permit.mayChangeFiles ? call.effects : [], context.signal, run);
  }

  /** Features screen the call, and then it is decided on. What the user makes of it by an edit is screened too. */
  async #clear(candidate: Candidate, scope: CallScope): Promise<Cleared> {
    let { id, name, input, prepared } = candidate;
    const screening = input ? await screen(this.features, { id, name, input, effects: prepared.effects }, scope) : {};
    const { refusal, stop, stance = scope.stance } = screening;
    if (refusal) return { refusal, stop };
    if (screening.input && candidate.isFixed) return { refusal: CANNOT_REWRITE };
    if (screening.input) ({ prepared, input } = await this.#prepare(name, screening.input, scope.script));
    const notes = [...candidate.notes, ...(screening.notes ?? [])];
    const retry = candidate.isEdited
      ? screening.input || stance?.verdict === 'ask'
        ? 'ask'
        : 'approved'
      : scope.retry;
    const ruling = await this.approvals.check(name, prepared, { ...scope, retry, stance });
    if ('refusal' in ruling) return ruling;
    const next = { ...candidate, input, notes, prepared: ruling.call };
    return ruling.call === prepared
      ? { ...next, permit: ruling.permit }
      : this.#clear({ ...next, isEdited: true }, scope);
  }
}
