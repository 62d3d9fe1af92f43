export const HOOK_EVENTS = [
  'SessionStart',
  'UserPromptSubmit',
  'PreToolUse',
  'PostToolUse',
  'Stop',
  'SubagentStop',
] as const;
export type HookEvent = (typeof HOOK_EVENTS)[number];

/** How a session came to be open. */
export type SessionSource = 'startup' | 'resume' | 'clear' | 'fork';

/** A command of the user's that runs at an event. Plain JSON. */
export interface Hook {
  event: HookEvent;
  /** As it was written. Empty, it fits everything. */
  matcher: string;
  /** Its `if`: as written, the tool that it names, and the permission rule that a call must meet. */
  condition?: { text: string; tool: string; rule?: string };
  command: string;
  /** With them, `command` is a program, and no shell is used. */
  args?: string[];
  timeoutS: number;
  /** Nothing waits for it, so it decides nothing. */
  isAsync?: boolean;
  /** Shown while it runs. */
  statusMessage?: string;
  /** For the user: the file or the plugin that it comes from. */
  origin: string;
  /** More variables for it, such as a plugin's `CLAUDE_PLUGIN_ROOT`. */
  env?: Record<string, string>;
  /** The workspace's file that it runs, as that was when the user trusted it. */
  script?: { name: string; text: string };
}

/** One that is named, and does not run. */
export interface SkippedHook {
  origin: string;
  /** What it is, and why it is skipped. */
  text: string;
  /** It is a mistake, or a guard, so the user is warned at each start. */
  warns: boolean;
}

export interface HookList {
  hooks: Hook[];
  skipped: SkippedHook[];
}

/** Names with `|` or `,` between them, or else a regular expression. Throws if it is a faulty one. */
export function compileMatcher(matcher: string): (name: string) => boolean {
  if (matcher === '' || matcher === '*') return () => true;
  const source = /^[\w\s,|-]+$/.test(matcher) ? `^(?:${matcher.split(/[\s,|]+/).join('|')})$` : matcher;
  const pattern = new RegExp(source, 'i');
  return (name) => pattern.test(name);
}

/** When it runs: "PreToolUse Edit|Write". */
export function occasionOf({ event, matcher, condition }: Hook): string {
  return [event, matcher, condition && `if ${condition.text}`].filter(Boolean).join(' ');
}
