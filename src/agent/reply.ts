import { type AssistantPart, type CallPart, newCallId } from '../core/message.ts';
import type { FinishReason, ModelCall, ModelEvent, Usage } from '../core/model.ts';
import type { SessionEvent } from '../core/session.ts';
import { readArguments } from './call-json.ts';
import type { Scheduler } from './scheduler.ts';

export interface Reply {
  parts: AssistantPart[];
  /** Holds the reply's calls. */
  scheduler: Scheduler;
  /** Missing when the stream failed or was interrupted. */
  finish?: { reason: FinishReason; usage?: Usage; contextWindow?: number };
  error?: unknown;
  /** From the first token to the last. */
  streamedMs: number;
}

export interface ReplyScope {
  signal: AbortSignal;
  emit(event: SessionEvent): void;
  newScheduler(): Scheduler;
  onText(): void;
  onCalling(name: string): void;
  isCallIdTaken(id: string): boolean;
}

function extend(parts: AssistantPart[], event: Extract<ModelEvent, { type: 'text' | 'thinking' }>): void {
  const last = parts.at(-1);
  const isOpen = last?.type === event.type && (last.type === 'text' || last.replay === undefined);
  if (isOpen) Object.assign(last, event, { text: last.text + event.text });
  else parts.push({ ...event });
}

async function addCall(reply: Reply, call: ModelCall, isTaken: (id: string) => boolean): Promise<void> {
  const { args, problem } = await readArguments(call);
  const isUnique = call.id && !isTaken(call.id) && !reply.parts.some((p) => p.type === 'call' && p.id === call.id);
  // Servers reject a history in which a name has other characters.
  const name = call.name.replace(/[^\w-]/g, '_').slice(0, 64) || 'unnamed';
  const part: CallPart = { type: 'call', id: isUnique ? call.id : newCallId(), name, args, replay: call.replay };
  reply.parts.push(part);
  reply.scheduler.add({ part, problem });
}

/** Passes one model stream on to the client, and gathers it. A failure comes back as `error`. */
export async function receiveReply(events: AsyncIterable<ModelEvent>, scope: ReplyScope): Promise<Reply> {
  const { emit, signal } = scope;
  const fresh = (): Reply => ({ parts: [], scheduler: scope.newScheduler(), streamedMs: 0 });
  let reply = fresh();
  let firstTokenAt: number | undefined;
  let isWaiting = false;
  const endWait = (): void => {
    if (isWaiting) emit({ type: 'progress' });
    isWaiting = false;
  };
  try {
    for await (const event of events) {
      if (signal.aborted) break;
      if (event.type === 'progress') {
        const { type, ...progress } = event;
        emit({ type, progress });
        isWaiting = true;
        continue;
      }
      endWait();
      firstTokenAt ??= Date.now();
      switch (event.type) {
        case 'text':
        case 'thinking':
          extend(reply.parts, event);
          if (event.text) emit({ type: event.type, text: event.text });
          if (event.type === 'text') scope.onText();
          break;
        case 'retract':
          reply.parts = [];
          emit(event);
          break;
        case 'calling':
          scope.onCalling(event.name);
          emit(event);
          break;
        case 'notice':
          emit(event);
          break;
        case 'call':
          await addCall(reply, event, scope.isCallIdTaken);
          break;
        case 'retry':
          reply.scheduler.discard();
          reply = fresh();
          firstTokenAt = undefined;
          emit(event);
          break;
        case 'finish':
          reply.finish = event;
          reply.streamedMs = Date.now() - firstTokenAt;
          break;
      }
    }
  } catch (error) {
    reply.error = error;
  }
  endWait();
  if (!reply.finish) reply.scheduler.discard();
  reply.parts = reply.parts.filter((part) => {
    if (part.type === 'call') return reply.finish !== undefined;
    return part.type === 'text' ? part.text.trim() !== '' : part.text !== '' || part.replay !== undefined;
  });
  return reply;
}
