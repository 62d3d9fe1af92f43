// Turns one subagent's events into its status for the user, and its report for the parent.
import type { Display, PatchedFile } from '../../core/display.ts';
import type { Ask } from '../../core/question.ts';
import type { CallReport, SessionEvent, TurnOutcome } from '../../core/session.ts';
import type { SubagentStatus } from '../../core/subagent.ts';
import { formatCount, keepEnds, oneLine, plural } from '../../core/text.ts';
import type { ToolOutput } from '../../core/tool.ts';
import type { Parent } from './contract.ts';

export interface Ending {
  outcome: TurnOutcome;
  answer?: string;
  error?: string;
  /** What became of its worktree. */
  handBack?: string;
}

const MAX_FILES_NAMED = 20;
const MAX_DOING_CHARS = 120;

function filesIn({ name, subject, outcome, display }: CallReport): PatchedFile[] {
  if (outcome !== 'ok') return [];
  if (name === 'delete' || name === 'move') return [{ path: subject, kind: name === 'move' ? 'changed' : 'deleted' }];
  if (display?.kind === 'patch') return display.files;
  return display?.kind === 'diff' ? [{ ...display, kind: 'changed' }] : [];
}

export class Tracker {
  readonly status: SubagentStatus;
  readonly ask?: Ask;
  readonly #files = new Map<string, PatchedFile & { added: number; removed: number }>();
  #denials = 0;

  constructor(
    identity: Pick<SubagentStatus, 'id' | 'number' | 'agent' | 'title'>,
    private readonly parent: Pick<Parent, 'emit' | 'ask'>,
    private readonly told: Set<string>,
  ) {
    this.status = { ...identity, state: 'queued', calls: 0, tokens: 0, added: 0, removed: 0 };
    const { ask } = parent;
    this.ask =
      ask &&
      (async (question) => {
        this.update({ state: 'waiting', doing: 'waiting for you' });
        const answer = await ask({ ...question, title: `${this.#label}: ${question.title}` });
        this.update({ state: 'working', doing: 'working' });
        return answer;
      });
  }

  get #label(): string {
    const { number, agent, title } = this.status;
    return `Subagent #${number} (${agent ?? oneLine(title, 30)})`;
  }

  update(change: Partial<SubagentStatus>, call?: CallReport): void {
    Object.assign(this.status, change);
    this.parent.emit({ type: 'subagent', ...this.status, call });
  }

  readonly follow = (event: SessionEvent): void => {
    switch (event.type) {
      case 'thinking':
      case 'text':
        this.#doing(event.type === 'text' ? 'writing' : 'thinking');
        break;
      case 'call_start':
        this.#doing(`${event.name} ${event.subject}`);
        break;
      case 'progress':
        this.#doing(event.progress?.label ?? 'working');
        break;
      case 'retry':
        this.#doing(`trying again: ${event.reason}`);
        break;
      case 'step_end':
        this.status.tokens += (event.usage?.inputTokens ?? 0) + (event.usage?.outputTokens ?? 0);
        break;
      case 'call_end': {
        const { type: _, text: __, ...call } = event;
        this.#count(call);
        break;
      }
      case 'notice':
        if (!this.told.has(event.text)) this.parent.emit({ ...event, text: `${this.#label}: ${event.text}` });
        if (event.level === 'warning') this.told.add(event.text);
        break;
    }
  };

  finish({ outcome, answer, error, handBack }: Ending): ToolOutput {
    this.update({ state: outcome, doing: undefined });
    const { number, calls, tokens, added, removed } = this.status;
    const files = [...this.#files.values()].slice(0, MAX_FILES_NAMED);
    const omitted = this.#files.size - files.length;
    const names = [...files.map(({ path }) => path), ...(omitted > 0 ? [`${omitted} more`] : [])];
    const text = [
      outcome === 'cancelled' && 'The user interrupted the subagent.',
      error && `The subagent failed: ${error}`,
      answer && (outcome === 'completed' ? answer : `Its last words: ${answer}`),
      handBack ? `[It had a worktree. ${handBack}]` : names.length > 0 && `[It changed ${names.join(', ')}]`,
    ];
    const summary = [
      `#${number}`,
      outcome === 'cancelled' && 'interrupted',
      plural(calls, 'call'),
      this.#denials > 0 && `${this.#denials} denied`,
      tokens > 0 && `${formatCount(tokens)} tokens`,
      names.length > 0 && `+${added} -${removed}`,
    ];
    const changes: Display | undefined = names.length > 0 ? { kind: 'patch', files, omitted } : undefined;
    return {
      text: text.filter(Boolean).join('\n\n'),
      isError: outcome !== 'completed',
      summary: summary.filter(Boolean).join(', '),
      display: error ? { kind: 'output', text: keepEnds(error, 1000) } : changes,
    };
  }

  #doing(text: string): void {
    const doing = oneLine(text, MAX_DOING_CHARS);
    if (doing !== this.status.doing) this.update({ doing });
  }

  #count(call: CallReport): void {
    const { status } = this;
    for (const { path, kind, added = 0, removed = 0 } of filesIn(call)) {
      const { added: more = 0, removed: fewer = 0 } = this.#files.get(path) ?? {};
      this.#files.set(path, { path, kind, added: added + more, removed: removed + fewer });
      status.added += added;
      status.removed += removed;
    }
    if (call.outcome === 'denied') this.#denials++;
    this.update({ calls: status.calls + 1, doing: oneLine(`${call.name} ${call.subject}`, MAX_DOING_CHARS) }, call);
  }
}
