// What the feature needs of the session that it is part of.
import type { Feature } from '../../core/feature.ts';
import type { Effect } from '../../core/permission.ts';
import type { Ask, Notify } from '../../core/question.ts';
import type { SessionEvent } from '../../core/session.ts';
import type { CallContext } from '../../core/tool.ts';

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
  /** It always works in a worktree of its own. */
  usesWorktree?: boolean;
}

/** Another folder to work in. A subagent has a sandbox and checkpoints of its own there, under the parent's rules. */
export interface Apart {
  root: string;
  addedFolders: string[];
}

export interface ApartRequest {
  title: string;
  context: CallContext;
  notify: Notify;
  progress(label: string): void;
}

export interface ChildRequest {
  callId: string;
  title: string;
  definition: Definition;
  apart?: Apart;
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
  /** Whether its mode lets files be changed at all. */
  mayWrite(): boolean;
  /** Does `work` in a new worktree, and hands that back if it gives true. Gives what the parent is to know. */
  inWorktree(request: ApartRequest, work: (apart: Apart) => Promise<boolean>): Promise<string>;
  emit(event: SessionEvent): void;
  /** Missing when there is nobody to ask. */
  ask?: Ask;
}

export interface TaskInput {
  prompt: string;
  description?: string;
  agent?: string;
  worktree?: boolean;
}
