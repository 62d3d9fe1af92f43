// What an agent tells during one prompt, as Oxbow's events.
import type { ContentBlock, SessionUpdate, ToolCallUpdate } from '@agentclientprotocol/sdk';
import type { AgentClient } from '../../core/other-agent.ts';
import { keepEnds } from '../../core/text.ts';
import { describeCall, outputOf, printedIn, textOf } from './calls.ts';

interface Known {
  fields: ToolCallUpdate;
  hasStarted?: boolean;
  /** Its text so far. */
  shown?: string;
  /** What its command has printed. */
  printed?: string;
}

/** An agent seldom asks about these, and may never say that one has started. */
const SELDOM_ASKED = ['read', 'search', 'think'];
const MAX_PRINTED_CHARS = 2_000_000;

function blockText(block: ContentBlock): string {
  if (block.type === 'text') return block.text;
  if (block.type === 'resource_link') return `[${block.name}](${block.uri})`;
  return block.type === 'resource' && 'text' in block.resource ? block.resource.text : `[${block.type}]`;
}

export class Updates {
  readonly #open = new Map<string, Known>();
  readonly #ended = new Set<string>();

  constructor(
    private readonly agent: string,
    private readonly root: string,
    private readonly client: AgentClient,
  ) {}

  apply(update: SessionUpdate): void {
    const { client } = this;
    switch (update.sessionUpdate) {
      case 'agent_message_chunk':
        client.tell({ type: 'text', text: blockText(update.content) });
        break;
      case 'agent_thought_chunk':
        client.tell({ type: 'thinking', text: blockText(update.content) });
        break;
      case 'tool_call':
        this.#ended.delete(update.toolCallId);
        this.#follow(update);
        break;
      case 'tool_call_update':
        this.#follow(update);
        break;
      case 'plan':
        client.tell({
          type: 'todos',
          items: update.entries.map(({ content, status }) => ({
            text: content,
            status: status === 'completed' ? 'done' : status,
          })),
        });
        break;
      case 'usage_update':
        client.tell({ type: 'context', used: update.used, size: update.size });
        break;
    }
  }

  /** Whether the call may run. */
  async ask(update: ToolCallUpdate): Promise<boolean> {
    this.#ended.delete(update.toolCallId);
    const known = this.#merge(update);
    known.hasStarted = true;
    const isAllowed = await this.client.permit(describeCall(known.fields, this.agent, this.root));
    if (!isAllowed) this.#end(update.toolCallId);
    return isAllowed;
  }

  #merge(update: ToolCallUpdate): Known {
    const known = this.#open.get(update.toolCallId) ?? { fields: { toolCallId: update.toolCallId } };
    const diffs = known.fields.content?.filter(({ type }) => type === 'diff') ?? [];
    for (const [key, value] of Object.entries(update)) if (value != null) Object.assign(known.fields, { [key]: value });
    // A closing "done" takes the place of the content, and the change is still worth showing.
    if (update.content?.every(({ type }) => type !== 'diff')) known.fields.content = [...diffs, ...update.content];
    this.#open.set(update.toolCallId, known);
    return known;
  }

  #end(id: string): void {
    this.#open.delete(id);
    this.#ended.add(id);
  }

  #follow(update: ToolCallUpdate): void {
    if (this.#ended.has(update.toolCallId)) return;
    const { client } = this;
    const known = this.#merge(update);
    const { fields } = known;
    const printed = printedIn(update);
    if (printed) known.printed = keepEnds((known.printed ?? '') + printed, MAX_PRINTED_CHARS);
    const call = describeCall(fields, this.agent, this.root);
    if (fields.status === 'completed' || fields.status === 'failed') {
      this.#end(call.id);
      client.tell({ type: 'call_end', call, output: outputOf(fields, call, known.printed) });
    } else if (known.hasStarted) {
      const text = fields.status === 'in_progress' ? textOf(fields) : '';
      const fresh = text.startsWith(known.shown ?? '') ? text.slice(known.shown?.length) : text;
      known.shown = text;
      if (printed || fresh) client.tell({ type: 'call_output', call, text: printed || fresh });
    } else if (
      fields.status === 'in_progress' ||
      (SELDOM_ASKED.includes(fields.kind ?? '') && fields.locations?.length)
    ) {
      known.hasStarted = true;
      client.tell({ type: 'call_start', call });
    } else client.tell({ type: 'calling', name: call.name });
  }
}
