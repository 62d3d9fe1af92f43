import type { Decision, Mode, Policy } from '../core/permission.ts';
import type { Ask, Choice, Question } from '../core/question.ts';
import type { PreparedCall } from '../core/tool.ts';

export interface Refusal {
  /** For the model. */
  text: string;
  /** For the user. */
  summary: string;
  neededApproval?: boolean;
}

type AskDecision = Extract<Decision, { verdict: 'ask' }>;

const NOBODY_TO_ASK: Refusal = {
  text: 'Denied: this needs approval, and nobody is here to give it. Do not try again; go on without it, or say what is needed.',
  summary: 'needs approval',
  neededApproval: true,
};

function questionFor(name: string, { subject, preview }: PreparedCall, { warning, grant }: AskDecision): Question {
  const choices: Choice[] = [{ id: 'yes', label: 'Yes', key: 'y' }];
  if (grant) {
    const label = `Always in this ${grant.scope}`;
    choices.push({ id: 'always', label, detail: grant.rules.join('\n'), key: 'a' });
  }
  choices.push(
    { id: 'no', label: 'No', key: 'n' },
    { id: 'explain', label: 'No, and tell the model why', key: 't', input: { prompt: 'What should it do instead?' } },
  );
  const title = preview?.kind === 'command' ? 'Run this command?' : `Allow ${name} ${subject}?`;
  return { title, warning, body: preview, choices, stopsTurn: true };
}

/** Decides on calls by the policy, and by the user where the policy asks. */
export class Approvals {
  #lastQuestion: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly policy: Policy,
    private readonly mode: () => Mode,
    private readonly ask: Ask | undefined,
  ) {}

  /** Undefined when the call may run. Nobody is asked before `ready`. */
  async check(
    name: string,
    call: PreparedCall,
    ready: Promise<void>,
    signal: AbortSignal,
  ): Promise<Refusal | undefined> {
    const { ask } = this;
    return this.#decide(call, async () => {
      if (!ask) return NOBODY_TO_ASK;
      await ready;
      // Decided again in its turn, since an "always" just before it may cover it.
      const refusal = this.#lastQuestion.then(() =>
        this.#decide(call, async (decision) => (signal.aborted ? undefined : this.#consult(ask, name, call, decision))),
      );
      this.#lastQuestion = refusal.catch(() => {});
      return refusal;
    });
  }

  async #decide(
    call: PreparedCall,
    whenAsking: (decision: AskDecision) => Promise<Refusal | undefined>,
  ): Promise<Refusal | undefined> {
    const mode = this.mode();
    const decision = await this.policy.decide(call.effects, mode);
    if (decision.verdict === 'ask') return whenAsking(decision);
    if (decision.verdict === 'allow') return undefined;
    return { text: decision.reason, summary: decision.summary };
  }

  async #consult(ask: Ask, name: string, call: PreparedCall, decision: AskDecision): Promise<Refusal | undefined> {
    const answer = await ask(questionFor(name, call, decision));
    if (answer?.choice === 'always' && decision.grant) await this.policy.grant(decision.grant);
    // The mode may have become stricter while the question was open.
    if (answer?.choice === 'yes' || answer?.choice === 'always') return this.#decide(call, async () => undefined);
    const reason = answer?.text?.trim();
    return reason
      ? { text: `The user declined this call, and says: ${reason}`, summary: `declined: ${reason}` }
      : { text: 'The user declined this call. Do not repeat it; take another way, or ask.', summary: 'declined' };
  }
}
