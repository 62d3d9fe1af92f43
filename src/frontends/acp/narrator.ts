import type { PlanEntry, SessionUpdate, ToolCall } from '@agentclientprotocol/sdk';
import { describeReduction } from '../../core/context-use.ts';
import { diffsIn, type TodoItem } from '../../core/display.ts';
import type { JsonObject } from '../../core/json.ts';
import type { Progress } from '../../core/model.ts';
import type { NoticeLevel } from '../../core/question.ts';
import type { SessionEvent } from '../../core/session.ts';
import { formatBytes, inert, oneLine } from '../../core/text.ts';
import { headOf, locationsOf, MAX_OUTPUT_CHARS, resultOf, textContent } from './calls.ts';
import type { Editor } from './editor.ts';
import { block, escaped, markdownOf } from './markdown.ts';

type Event<Type extends SessionEvent['type']> = Extract<SessionEvent, { type: Type }>;
type Chunk = 'user_message_chunk' | 'agent_message_chunk' | 'agent_thought_chunk';
export type CallChange = Partial<ToolCall> & Pick<ToolCall, 'toolCallId'>;

/** Each update holds all of the output that is shown, so they are spaced out. */
const OUTPUT_INTERVAL_MS = 100;
const LEVELS: Record<NoticeLevel, string> = { info: '', warning: '**Warning:** ', error: '**Error:** ' };

const entryOf = ({ text, status }: TodoItem): PlanEntry => ({
  content: text,
  priority: 'medium',
  status: status === 'done' ? 'completed' : status,
});

/** Tells a session's events as the protocol's updates. */
export class Narrator {
  /** The calls that the editor shows as unfinished, oldest first. */
  readonly #open = new Map<string, { name?: string | null; output: string; timer?: NodeJS.Timeout }>();
  #message = { id: '', kind: '' };
  /** Whether the reply under way has shown any text. */
  #hasSpoken = false;
  /** Whether the editor would join the next text to earlier text. */
  #followsText = false;
  #download?: { toolCallId: string; title: string };

  constructor(
    private readonly editor: Editor,
    private readonly send: (update: SessionUpdate) => void,
  ) {}

  tell(event: SessionEvent): void {
    switch (event.type) {
      case 'text':
      case 'thinking':
        this.#hasSpoken ||= event.type === 'text' && event.text.trim() !== '';
        this.#chunk(event.type === 'text' ? 'agent_message_chunk' : 'agent_thought_chunk', event.text);
        break;
      case 'retry':
        this.#retract();
        this.notice('warning', `${event.reason} Trying again (${event.attempt}/${event.maxAttempts}).`);
        break;
      case 'retract':
        this.#retract();
        break;
      case 'step_end':
        this.#hasSpoken = false;
        this.#message.kind = '';
        break;
      case 'call_start':
        if (event.name !== 'todo') this.call({ ...headOf(event, this.editor.cwd), status: 'in_progress' });
        break;
      case 'call_output':
        this.#output(event);
        break;
      case 'subagent':
      case 'nested_call':
        this.#subagent(event);
        break;
      case 'attached':
      case 'call_end':
        this.end(event);
        break;
      case 'reduced':
        this.notice('info', describeReduction(event) ?? '');
        break;
      case 'progress':
        this.#progress(event.progress);
        break;
      case 'notice':
        this.notice(event.level, event.text);
        break;
      case 'display':
        this.say(markdownOf(event.display));
        break;
      case 'terminal':
        this.say(`Run this in a terminal:\n\n${block(event.command ?? '', 'sh')}`);
        break;
      case 'turn_end':
        for (const toolCallId of this.#open.keys())
          this.call({ toolCallId, status: event.outcome === 'completed' ? 'completed' : 'failed' });
        if (event.limit) this.notice('warning', event.error ?? '');
    }
  }

  /** The editor has the user's words already, unless they are replayed. `isMore` is the rest of the last message. */
  user(text: string, isMore = false): void {
    if (!isMore) this.startPrompt();
    this.#chunk('user_message_chunk', text);
  }

  startPrompt(): void {
    this.#message.kind = '';
    this.#followsText = false;
  }

  /** A message of Oxbow's own. */
  say(markdown: string): void {
    if (!markdown) return;
    this.#message.kind = '';
    this.#chunk('agent_message_chunk', markdown);
    this.#message.kind = '';
  }

  notice(level: NoticeLevel, text: string): void {
    if (!text) return;
    if (!this.editor.capabilities.session?.notices) this.say(LEVELS[level] + escaped(text));
    else this.send({ sessionUpdate: 'notice', severity: level, title: inert(text) });
  }

  /** Shows a call, or changes one that is shown. */
  call(change: CallChange): void {
    const { toolCallId, status, title = '' } = change;
    const open = this.#open.get(toolCallId);
    this.send(
      open ? { sessionUpdate: 'tool_call_update', ...change } : { sessionUpdate: 'tool_call', ...change, title },
    );
    if (!open) this.#followsText = false;
    if (status === 'completed' || status === 'failed') {
      clearTimeout(open?.timer);
      this.#open.delete(toolCallId);
    } else if (!open) this.#open.set(toolCallId, { name: change.name, output: '' });
  }

  /** With `args`, a call that has not been shown is told in one update. */
  end(event: Event<'call_end' | 'attached'>, args?: JsonObject): void {
    const { id, display, outcome } = event;
    const { cwd } = this.editor;
    if (display?.kind === 'todos') this.send({ sessionUpdate: 'plan', entries: display.items.map(entryOf) });
    const isPlain = display?.kind === 'todos' || (event.type === 'attached' && outcome === 'ok' && !event.isCut);
    if (isPlain && !this.isOpen(id)) return;
    const head = this.isOpen(id) ? undefined : headOf({ ...event, args: args ?? {} }, cwd);
    this.call({
      ...head,
      toolCallId: id,
      status: outcome === 'ok' ? 'completed' : 'failed',
      content: resultOf(event, cwd),
      locations: locationsOf(display, cwd) ?? head?.locations,
      rawInput: args,
    });
  }

  isOpen(toolCallId: string): boolean {
    return this.#open.has(toolCallId);
  }

  /** The call that a question of the turn's must come from, where that is certain. */
  get soleCall(): string | undefined {
    const [first, ...others] = this.#open;
    return others.length === 0 && first?.[1].name !== 'task' ? first?.[0] : undefined;
  }

  #chunk(kind: Chunk, text: string): void {
    const isNew = this.#message.kind !== kind;
    if (isNew) this.#message = { id: crypto.randomUUID(), kind };
    const isText = kind === 'agent_message_chunk';
    // Some editors take no notice of a message's id.
    const content = { type: 'text', text: isNew && isText && this.#followsText ? `\n\n${text}` : text } as const;
    this.#followsText = isText;
    this.send({ sessionUpdate: kind, messageId: this.#message.id, content });
  }

  /** The protocol cannot take text back. */
  #retract(): void {
    if (this.#hasSpoken) this.say('*The model starts this reply again.*');
    this.#hasSpoken = false;
  }

  #output({ id, text }: { id: string; text: string }): void {
    const open = this.#open.get(id);
    if (!open) return;
    open.output = (open.output + text).slice(-MAX_OUTPUT_CHARS);
    open.timer ??= setTimeout(() => {
      open.timer = undefined;
      this.call({ toolCallId: id, content: textContent(block(open.output.toWellFormed())) });
    }, OUTPUT_INTERVAL_MS);
  }

  /** Its calls are lines in the output of the call that runs it, but for changes and what was asked about. */
  #subagent({ id, call }: Event<'subagent' | 'nested_call'>): void {
    if (!call) return;
    this.#output({ id, text: `${oneLine(`${call.name} ${call.subject}`, 120)}\n` });
    if (this.isOpen(call.id) || diffsIn(call.display).length > 0) this.end({ type: 'call_end', ...call, text: '' });
  }

  /** A download is shown as a call, whose title counts the percents. */
  #progress(progress: Progress | undefined): void {
    if (progress?.unit !== 'bytes') {
      if (this.#download) this.call({ ...this.#download, status: 'completed' });
      this.#download = undefined;
      return;
    }
    const { label, done = 0, total } = progress;
    const title = total ? `${label}: ${Math.floor((done * 100) / total)}% of ${formatBytes(total)}` : label;
    if (title === this.#download?.title) return;
    this.#download = { toolCallId: this.#download?.toolCallId ?? crypto.randomUUID(), title };
    this.call({ ...this.#download, kind: 'fetch', status: 'in_progress' });
  }
}
