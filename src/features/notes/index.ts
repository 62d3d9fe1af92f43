// The model's notes to itself: they change nothing but the conversation.
import * as z from 'zod/mini';
import type { TodoItem } from '../../core/display.ts';
import type { Feature } from '../../core/feature.ts';
import { defineTool } from '../../core/tool.ts';

const think = defineTool({
  name: 'think',
  description: 'Reason about a hard step. Changes nothing.',
  schema: z.object({ thought: z.string() }),
  argumentAliases: { thought: ['thoughts', 'text', 'content', 'reasoning'] },
  readOnly: true,
  onDemand: true,
  prepare: async ({ thought }) => ({ subject: thought, effects: [], run: async () => ({ text: 'Noted.' }) }),
});

const STATUSES = ['pending', 'in_progress', 'done'] as const satisfies TodoItem['status'][];
const OTHER_SPELLINGS: Record<string, string> = {
  completed: 'done',
  complete: 'done',
  cancelled: 'done',
  todo: 'pending',
};

function toStatus(word: string): string {
  const spelled = word.toLowerCase().replace(/[ -]/g, '_');
  return OTHER_SPELLINGS[spelled] ?? spelled;
}

const todo = defineTool({
  name: 'todo',
  description: 'Replace the to-do list that the user sees. For work of several steps.',
  schema: z.object({
    items: z.array(
      z.object({
        text: z.string(),
        status: z.pipe(
          z.transform((word) => toStatus(String(word))),
          z.enum(STATUSES),
        ),
      }),
    ),
  }),
  aliases: ['todo_write', 'write_todos', 'update_plan', 'todos'],
  argumentAliases: { items: ['todos', 'plan', 'tasks'], text: ['content', 'step', 'description', 'title', 'task'] },
  readOnly: true,
  prepare: async ({ items }) => {
    const summary = `${items.filter((item) => item.status === 'done').length} of ${items.length} done`;
    const lines = items.map(({ text, status }) => `- [${status}] ${text}`);
    const pins = { todo: lines.length > 0 ? `Your to-do list:\n${lines.join('\n')}` : '' };
    return {
      subject: '',
      effects: [],
      run: async () => ({ text: summary, summary, pins, display: { kind: 'todos', items } }),
    };
  },
});

export function notesFeature(): Feature {
  return { tools: [think, todo] };
}
