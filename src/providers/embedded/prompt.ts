// Templates rewrite the past: most drop the thinking of earlier turns. That would make the model read the
// conversation again at each turn. So the prompt is put together from pieces that never change: the template
// renders what leads up to each reply, and the reply stands as the model wrote it.

import {
  type AssistantMessage,
  assistantText,
  callsOf,
  imagesOf,
  type Message,
  userContent,
} from '../../core/message.ts';
import type { ModelRequest } from '../../core/model.ts';
import { type Call, type CallSyntax, writeCalls } from './call-syntax.ts';
import type { Dialect } from './dialect.ts';
import { callTurn, type Render, type Turn } from './template.ts';
import { TAUGHT_SYNTAX, taughtResult, teachTools } from './tool-lessons.ts';

export interface Reply {
  thinking: string;
  text: string;
  calls: Call[];
}

const MARK = 'ZqEndOfReply';
const NO_IMAGES = '\n[This model cannot see images.]';

function replyOf(message: AssistantMessage): Reply {
  const thinking = message.parts.map((part) => (part.type === 'thinking' ? part.text : '')).join('');
  return { thinking, text: assistantText(message), calls: callsOf(message) };
}

export class PromptWriter {
  readonly syntax: CallSyntax;

  /** `asPlainText` disarms the model's special tokens in text that came from outside. */
  constructor(
    private readonly render: Render,
    private readonly dialect: Dialect,
    private readonly asPlainText: (text: string) => string,
  ) {
    this.syntax = dialect.calls ?? TAUGHT_SYNTAX;
  }

  /** The pieces of the prompt. Those at odd positions are the model's replies. */
  pieces(original: ModelRequest): string[] {
    const request = this.dialect.calls || original.tools.length === 0 ? original : teachTools(original);
    const { system, tools } = this.#plain({ system: request.system, tools: request.tools });
    const pieces: string[] = [];
    let previous: AssistantMessage | undefined;
    let turns: Turn[] = [];
    const leadUp = (): string =>
      (previous ? this.#afterReply(previous, turns) : this.#opening(system, tools, turns)) + this.dialect.answerLead;
    for (const message of request.messages) {
      if (message.role === 'assistant') {
        pieces.push(leadUp(), this.replyText(replyOf(message)));
        previous = message;
        turns = [];
      } else this.#append(turns, message);
    }
    return [...pieces, leadUp()];
  }

  replyText(reply: Reply): string {
    const { thinking, text, calls } = this.#plain({ ...reply, text: reply.text.trim() });
    const tags = this.dialect.thinking;
    const thought =
      tags && (tags.startsOpen || thinking.trim())
        ? `${tags.startsOpen ? '' : `${tags.open}\n`}${thinking.trim()}\n${tags.close}\n\n`
        : '';
    return thought + text + (calls.length > 0 ? (text && this.syntax.gap) + writeCalls(this.syntax, calls) : '');
  }

  #plain<T extends object>(value: T): T {
    const disarm = (_: string, item: unknown): unknown => (typeof item === 'string' ? this.asPlainText(item) : item);
    return JSON.parse(JSON.stringify(value), disarm) as T;
  }

  #append(turns: Turn[], message: Exclude<Message, AssistantMessage>): void {
    const text =
      (message.role === 'user' ? userContent(message) : message.text) + (imagesOf(message).length > 0 ? NO_IMAGES : '');
    const plain = this.asPlainText(text);
    if (message.role === 'tool' && this.dialect.calls) {
      turns.push({ role: 'tool', content: plain, name: message.name, tool_call_id: message.callId });
      return;
    }
    const content = message.role === 'tool' ? taughtResult(plain) : plain;
    const last = turns.at(-1);
    if (last?.role === 'user') last.content += `\n\n${content}`;
    else turns.push({ role: 'user', content });
  }

  #opening(system: string, tools: ModelRequest['tools'], turns: Turn[]): string {
    const all: Turn[] = this.dialect.hasSystemRole
      ? [{ role: 'system', content: system }, ...turns]
      : turns.map((turn, index) => (index ? turn : { ...turn, content: `${system}\n\n${turn.content}` }));
    return this.render(system ? all : turns, { tools, generate: true });
  }

  /** From the end of `reply`, over `turns`, to the start of the next reply. A stand-in marks where that is. */
  #afterReply(reply: AssistantMessage, turns: Turn[]): string {
    const calls = this.dialect.calls ? callsOf(reply) : [];
    const marked = calls.map((call, index) => ({ ...call, args: index < calls.length - 1 ? {} : { mark: MARK } }));
    const shown = this.syntax.between ? marked : marked.slice(-1);
    const standIn: Turn = calls.length > 0 ? callTurn(shown) : { role: 'assistant', content: MARK };
    const ending = calls.length > 0 ? writeCalls(this.syntax, shown) : MARK;
    const renderAfter = (rest: Turn[]): string => {
      const text = this.render([{ role: 'user', content: '.' }, standIn, ...rest], { generate: true });
      return text.slice(text.indexOf(MARK) + ending.length - ending.indexOf(MARK));
    };
    try {
      return renderAfter(turns);
    } catch (error) {
      // Strict templates refuse a user message straight after a result, so it joins that result.
      const [result, user] = turns.slice(-2);
      if (!result || user?.role !== 'user') throw error;
      return renderAfter([...turns.slice(0, -2), { ...result, content: `${result.content}\n\n${user.content}` }]);
    }
  }
}
