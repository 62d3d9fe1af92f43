// Another agent works the turns of a session, in the place of the model and the loop.
import type { Feature } from '../../core/feature.ts';
import type { AgentContext, AgentSession, OpenAgent, WholeFiles } from '../../core/other-agent.ts';
import type { ActiveModel } from '../active-model.ts';
import { asChange } from '../screening.ts';
import { handover } from './handover.ts';
import { Relay, type RelayScope } from './relay.ts';

export interface DeputyOptions extends Omit<RelayScope, 'name' | 'files' | 'signal' | 'maxChars' | 'onContext'> {
  features: readonly Feature[];
  onContext(): void;
  wholeFiles(): Promise<WholeFiles>;
}

/** `notes` are what the agent must be told before it goes on. */
export interface Shift {
  answer: string;
  notes: string[];
}

export class Deputy {
  context?: AgentContext;
  #session?: AgentSession;
  #isPrompted = false;
  #files?: WholeFiles;

  constructor(
    readonly model: ActiveModel,
    private readonly openAgent: OpenAgent,
    private readonly options: DeputyOptions,
  ) {}

  /** Starts the agent, with its session where that still fits ours. */
  async open(signal: AbortSignal): Promise<AgentSession> {
    const { root, emit } = this.options;
    const known = this.#link()?.session;
    if (this.#session?.isAlive() && (this.#session.id === known || !this.#isPrompted)) return this.#session;
    this.dispose();
    emit({ type: 'progress', progress: { label: `Starting ${this.model.spec.name}` } });
    try {
      this.#session = await this.openAgent(root, known, signal);
      this.#isPrompted = false;
      return this.#session;
    } finally {
      emit({ type: 'progress' });
    }
  }

  /** Gives the agent what is new in the conversation, and follows it until it stops. */
  async work(turn: string, signal: AbortSignal, maxChars: number): Promise<Shift> {
    const { journal, features } = this.options;
    const { name } = this.model.spec;
    const session = await this.open(signal);
    this.#files ??= await this.options.wholeFiles();
    const { messages } = journal.context;
    const afterReplies = (model?: string): number => {
      const last = messages.findLastIndex((each) => each.role === 'assistant' && (!model || each.model === model));
      const next = messages.findIndex((each, at) => at > last && each.role === 'user');
      return next < 0 ? messages.length : next;
    };
    const link = this.#link();
    // It has had a prompt that it gave no reply to, too.
    const seen = link?.session === session.id ? Math.max(afterReplies(name), link.sent ?? 0) : 0;
    const prompt = handover(messages.slice(seen), messages.length - Math.max(seen, afterReplies()));
    const onContext = (context: AgentContext): void => {
      const isNews = context.used !== this.context?.used || context.size !== this.context.size;
      this.context = context;
      if (isNews) this.options.onContext();
    };
    const relay = new Relay({ ...this.options, name, files: this.#files, signal, maxChars, onContext });
    // It may change any file at any moment, asked or not, so all its work is checkpointed as one command.
    await asChange(features, [{ kind: 'run', command: name }], signal, async () => {
      journal.append({ type: 'agent', name, session: session.id, owner: journal.id, turn, sent: messages.length });
      this.#isPrompted = true;
      try {
        await session.prompt(prompt, relay, relay.signal);
      } finally {
        await relay.finish();
      }
    });
    if (relay.restart) journal.append({ type: 'reset' });
    return { answer: relay.answer, notes: relay.restart ? [relay.restart] : relay.notes };
  }

  dispose(): void {
    this.#session?.close();
    this.#session = this.context = undefined;
  }

  /** The agent cannot forget a turn that was rewound, nor serve both a session and its fork. */
  #link(): { session: string; sent?: number } | undefined {
    const { id, context } = this.options.journal;
    const link = context.agents.get(this.model.spec.name);
    return link?.owner === id && context.turns.some((turn) => turn.id === link.turn) ? link : undefined;
  }
}
