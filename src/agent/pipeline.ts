import type { Feature } from '../core/feature.ts';
import type { JsonObject } from '../core/json.ts';
import { type CallPart, MAX_SUBJECT_CHARS, subjectOf } from '../core/message.ts';
import type { Effect, Permit } from '../core/permission.ts';
import type { CallReport, SessionEvent } from '../core/session.ts';
import { keepEnds, oneLine } from '../core/text.ts';
import type { Action, CallContext, Facts, PreparedCall, ToolOutput } from '../core/tool.ts';
import { debug, describeError } from '../system/log.ts';
import { redact } from '../system/secrets.ts';
import type { ApprovalScope, Approvals, Refusal } from './approval.ts';
import { capResult } from './cap.ts';
import { permitFor, Refused, stanceOn } from './further.ts';
import { asChange, followUp, screen, workScope } from './screening.ts';
import type { Toolbox } from './toolbox.ts';

export interface Call {
  part: CallPart;
  /** Why it must not run, when its arguments did not arrive whole. */
  problem?: string;
  /** For a call of the user's own, which needs no tool that the model has. */
  prepared?: PreparedCall;
  /** Though it comes prepared, it is another agent's and not the user's, so features screen it. */
  isScreened?: boolean;
}

export interface CallResult {
  output: ToolOutput;
  /** The files of the session's output folder that hold the whole of a capped text. */
  storedIn?: string[];
  report: CallReport;
  /** What it did: empty unless it ran. */
  effects: readonly Effect[];
  /** From features, for the model. They are no part of the output, so they are never cut with it. */
  notes?: string[];
  /** Why a feature has ended the turn. */
  stop?: string;
}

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
  text: 'A hook of the user’s would rewrite this call, and another agent’s call cannot be rewritten.',
  summary: 'a hook would rewrite it',
};

export interface CallScope extends ApprovalScope {
  maxChars: number;
  emit(event: SessionEvent): void;
}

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

  async run({ part, problem, prepared: given, isScreened }: Call, scope: CallScope): Promise<CallResult> {
    const { signal, maxChars, emit } = scope;
    const { id } = part;
    const reaching = given || problem ? undefined : this.toolbox.reach(part, signal);
    const absences = reaching ? await reaching : [];
    const { name, args } = this.toolbox.unwrap(part);
    let subject = subjectOf(args);
    const result = (
      output: ToolOutput,
      report: Pick<CallReport, 'outcome' | 'neededApproval' | 'neededRules'>,
    ): CallResult => {
      const { text, storedIn } = capResult(output, id, maxChars, this.outputDir);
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
    try {
      const prepare = async (): Promise<Prepared> =>
        given
          ? { prepared: given, input: isScreened ? args : undefined, ignored: [] }
          : this.#prepare(name, args, absences);
      const first = await prepare();
      for (const { waitForTurn } of this.features)
        if (waitForTurn) endTurn ??= await waitForTurn(first.prepared.effects, signal);
      const { prepared, input, ignored } = endTurn ? await prepare() : first;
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
      const context = { callId: id, signal, maxChars, onOutput, further };
      const own = await this.#runGuarded(call, permit, context);
      const info = { id, name, input: cleared.input ?? {}, effects };
      const sequel = await followUp(given ? [] : this.features, info, own, workScope(this.features, signal, maxChars));
      const { output, stop } = sequel;
      if (isEdited) output.text = `The user changed the call to: ${call.subject}\n${output.text}`;
      if (ignored.length > 0) output.text += `\n[Ignored, as ${name} has no such argument: ${ignored.join(', ')}]`;
      const outcome = !output.isError ? 'ok' : signal.aborted ? 'cancelled' : 'error';
      return { ...result(output, { outcome }), effects, notes: [...notes, ...sequel.notes], stop };
    } catch (error) {
      if (signal.aborted) return cancelled();
      return error instanceof Refused ? { ...denied(error.refusal), stop: error.stop } : failed(describeError(error));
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

  async #prepare(name: string, args: JsonObject, absences: string[] = []): Promise<Prepared> {
    const { tool, input, ignored } = this.toolbox.resolve(name, args, absences);
    return { prepared: await tool.prepare(input), input: input as JsonObject, ignored };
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
    if (screening.input) ({ prepared, input } = await this.#prepare(name, screening.input));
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
