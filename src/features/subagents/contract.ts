// What the feature needs of the session that it is part of.
import type { Feature } from '../../core/feature.ts';
import type { Effect } from '../../core/permission.ts';
import type { Ask } from '../../core/question.ts';
import type { SessionEvent } from '../../core/session.ts';

/** As the model is told of it. */
export interface ListedAgent {
  name: string;
  aliases: string[];
  description: string;
}

/** What sets a subagent apart from its parent. It can only take rights away. */
export interface Definition {
  /** Missing for a subagent that is no named agent. */
  name?: string;
  prompt: string;
  /** A name for `/model`. Without it, the parent's. */
  model?: string;
  allowsTool(name: string): boolean;
  isReadOnly: boolean;
  maxSteps?: number;
}

export interface ChildRequest {
  callId: string;
  title: string;
  definition: Definition;
  /** Another folder to work in. It then has a sandbox and checkpoints of its own, under the parent's rules. */
  root?: string;
  /** Its first features. */
  features(mayChangeFiles: (effects: readonly Effect[]) => Promise<boolean>): Feature[];
  emit(event: SessionEvent): void;
  ask?: Ask;
}

export interface Child {
  /** Runs its one turn. */
  run(prompt: string, signal: AbortSignal): Promise<Extract<SessionEvent, { type: 'turn_end' }>>;
  dispose(): void;
}

export interface Parent {
  /** Throws an `ExpectedError` for a name that no agent has. */
  define(name: string | undefined): Promise<Definition>;
  /** Where its model runs, and how many conversations fit there at once. */
  serverOf(definition: Definition, signal: AbortSignal): Promise<{ key: string; slots?: number }>;
  open(request: ChildRequest): Promise<Child>;
  emit(event: SessionEvent): void;
  /** Missing when there is nobody to ask. */
  ask?: Ask;
}

export interface TaskInput {
  prompt: string;
  description?: string;
  agent?: string;
}
