import * as Type from '@sinclair/typebox';
import type { Feature } from '../../core/feature.ts';
import { inOrder } from '../../core/in-order.ts';
import { oneLine } from '../../core/text.ts';
import { fitTokens } from '../../core/tokens.ts';
import { defineTool } from '../../core/tool.ts';
import type { ListedAgent, Parent } from './contract.ts';
import type { Crew } from './crew.ts';

export interface SubagentsOptions {
  /** As the session found them, so that its prompt stays as it is. */
  agents: ListedAgent[];
  isOff(tool: string): boolean;
  parent(): Promise<Parent>;
}

/** The list of agents may take this share of the window. */
const WINDOW_SHARE = 0.02;
const MAX_LIST_TOKENS = 2000;
const MIN_DESCRIPTION_CHARS = 40;
const MAX_DESCRIPTION_CHARS = 400;
const HEADING = 'When one of these agents fits a job, hand it over with task {"agent": NAME, "prompt": ALL IT NEEDS}.';

/** Descriptions are shortened to fit, and past that only names are given. */
function listIn(room: number, agents: ListedAgent[]): string {
  const names = agents.map(({ name }) => name).join(', ');
  const each = Math.min(MAX_DESCRIPTION_CHARS, Math.floor((room - names.length) / agents.length));
  if (each < MIN_DESCRIPTION_CHARS) return oneLine(names, room);
  return agents.map(({ name, description }) => `${name}: ${oneLine(description, each)}`).join('\n');
}

function listing(agents: ListedAgent[], window: number): string {
  const maxTokens = Math.min(MAX_LIST_TOKENS, window * WINDOW_SHARE);
  const whole = listIn(Number.POSITIVE_INFINITY, agents);
  return `${HEADING}\n${fitTokens(whole, maxTokens, (_, room) => listIn(room, agents))}`;
}

/** It must come before the features that checkpoint. */
export function subagentsFeature({ agents, isOff, parent }: SubagentsOptions): Feature {
  let crew: Crew | undefined;
  /** So they are numbered, and get a server's slots, in the order of their calls. */
  const inCallOrder = inOrder();

  async function load(): Promise<Crew> {
    const [{ Crew }, own] = await Promise.all([import('./crew.ts'), parent()]);
    crew ??= new Crew(own);
    return crew;
  }

  const task = defineTool({
    name: 'task',
    description:
      'Hand a job to a subagent and get its report. It sees only prompt, so say all that it needs. Several calls in ' +
      'one reply run in parallel. description: a few words for the user. agent: a named one, or explore to only read. ' +
      'worktree: work in a git worktree, merged back at the end.',
    schema: Type.Object({
      prompt: Type.String(),
      description: Type.Optional(Type.String()),
      agent: Type.Optional(Type.String()),
      worktree: Type.Optional(Type.Boolean()),
    }),
    aliases: ['agent', 'subagent', 'spawn_agent', 'run_subagent', 'delegate', 'dispatch_agent'],
    argumentAliases: {
      prompt: ['task', 'message', 'instructions'],
      description: ['title'],
      agent: ['subagent_type', 'agent_type', 'agent_name', 'subagent'],
    },
    delegates: true,
    onDemand: agents.length === 0,
    prepare: (input) => inCallOrder(async () => (await load()).prepare(input)),
  });

  return {
    tools: [task],
    promptSections: (window) => (agents.length > 0 && !isOff(task.name) ? [listing(agents, window)] : []),
    beforeTurn: () => crew?.startTurn(),
    expectChange(tool) {
      // A failure is reported by the call.
      if (tool === task.name && !crew) load().catch(() => {});
    },
    beforeChange: async (_effects, signal) => (await crew?.lockForParent(signal)) ?? (() => {}),
    dispose: () => crew?.dispose(),
  };
}
