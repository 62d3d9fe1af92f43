// What the model is told about its situation. The system prompt is fixed when the session starts, so that every
// request extends the one before it; whatever changes afterwards is told in notes.
import type { ToolDefinition, ToolSet } from '../core/model.ts';
import type { Mode } from '../core/permission.ts';
import type { Facts } from '../core/tool.ts';
import type { Context } from '../history/context.ts';

const LEAN_END = /^<!-- The lean prompt\b.*-->\r?\n?/m;

export function templateFor(set: ToolSet, template: string): string {
  return set === 'lean' ? (template.split(LEAN_END)[0] as string) : template.replace(LEAN_END, '');
}

export function systemPrompt(template: string, root: string, tools: ToolDefinition[], sections: string[]): string {
  const values: Record<string, string> = {
    tools_list: tools.map((tool) => tool.name).join(', '),
    cwd: root,
    platform: { darwin: 'macOS', win32: 'Windows', linux: 'Linux' }[process.platform as string] ?? process.platform,
  };
  const text = template.replace(/\{(tools_list|cwd|platform)\}/g, (_, name: string) => values[name] ?? '');
  return [text.trim(), ...sections].join('\n\n');
}

/** Notes for the sections that changed since a resumed session began. */
export function changedSections({ setup, messages }: Context, sections: string[]): string[] {
  const notes = sections
    .filter((section) => !setup?.system.includes(section))
    .map((section) => `These instructions replace any earlier version of them.\n${section}`);
  return notes.filter((note) => !messages.some((message) => message.role === 'user' && message.notes?.includes(note)));
}

const MODE_NOTES = {
  plan: 'Plan mode is on: nothing can be changed. Read and search, then put your plan to the user with exit_plan_mode.',
  'read-only': 'Read-only mode is on: nothing can be changed.',
  act: 'You may now change files and run commands.',
};

function today(): string {
  const now = new Date();
  return new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

/** What the model has not yet been told: the notes that wait, the date and the mode. */
export function news({ fact, notes: waiting }: Context, mode: Mode): { notes: string[]; facts: Facts } {
  const notes = [...waiting];
  const facts: Facts = {};
  const date = today();
  if (fact('told:date') !== date) {
    notes.push(`Today is ${date}.`);
    facts['told:date'] = date;
  }
  const state = mode.plan ? 'plan' : mode.permission === 'read-only' ? 'read-only' : 'act';
  if ((fact('told:mode') ?? 'act') !== state) {
    notes.push(MODE_NOTES[state]);
    facts['told:mode'] = state;
  }
  return { notes, facts };
}
