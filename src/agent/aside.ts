// A question about the conversation that does not become a part of it.
import { sizeOfAll } from '../context/size.ts';
import { transcript } from '../context/summary-request.ts';
import { ExpectedError } from '../core/errors.ts';
import { callsOf, hasImages, type Message } from '../core/message.ts';
import type { ModelEvent, ModelRequest, Usage } from '../core/model.ts';
import type { Context } from '../history/context.ts';
import type { Budget } from './budget.ts';
import { consult } from './consult.ts';

const NOTE =
  'This is a question on the side. Answer it briefly from what you know. Call no tool, and leave your task aside.';
const SYSTEM = 'You answer a question about a conversation between a user and a coding assistant, briefly.';
const MAX_ANSWER_CHARS = 20_000;
const TRANSCRIPT_SHARE = 0.7;

interface AsideScope {
  budget: Budget;
  signal: AbortSignal;
  onEvent(event: ModelEvent): void;
  charge(usage: Usage | undefined): void;
}

/** With a result for each call that is under way, and the output of the user's commands that waits for a message. */
function presentMessages({ messages, attached }: Context): Message[] {
  const at = messages.findLastIndex(({ role }) => role === 'assistant');
  const reply = messages[at];
  const answered = new Set(messages.slice(at).map((message) => message.role === 'tool' && message.callId));
  const running = reply?.role === 'assistant' ? callsOf(reply).filter(({ id }) => !answered.has(id)) : [];
  return [
    ...messages,
    ...running.map(({ id, name }): Message => ({ role: 'tool', callId: id, name, text: 'It has not ended yet.' })),
    ...attached.map(({ attachment }): Message => ({ role: 'user', text: '', attachment })),
  ];
}

/** It extends the session's own request, so that the server's cache serves it. Failing that, the model reads a digest. */
export async function askAside(question: string, { budget, signal, onEvent, charge }: AsideScope): Promise<string> {
  await budget.gauge().model.learnTraits(signal);
  const gauge = budget.gauge();
  const { model, room } = gauge;
  const messages = presentMessages(budget.journal.context);
  const asked: Message = { role: 'user', text: question, notes: [NOTE] };
  if (sizeOfAll([asked]) > room / 2) throw new ExpectedError('That question is too long for this model’s window.');
  const ask = async (request: ModelRequest): Promise<string> => {
    const { text, usage } = await consult(model, request, signal, { maxChars: MAX_ANSWER_CHARS, onEvent });
    charge(usage);
    return text.length >= MAX_ANSWER_CHARS ? `${text}\n\n[Cut here.]` : text;
  };
  const canExtend = sizeOfAll([...messages, asked]) <= room && (model.canSee || !hasImages(messages));
  const answer =
    (canExtend && (await ask(budget.request(gauge, [...messages, asked])))) ||
    (await ask({ system: SYSTEM, tools: [], messages: transcript(messages, question, room * TRANSCRIPT_SHARE) }));
  if (!answer) throw new ExpectedError('The model gave no answer to the side question.');
  return answer;
}
