// Every question goes to the editor as a permission request, and the text that a choice needs as a form.
import type { PermissionOption, PermissionOptionKind, RequestPermissionRequest } from '@agentclientprotocol/sdk';
import type { Answer, Choice, Question } from '../../core/question.ts';
import { inert, oneLine } from '../../core/text.ts';
import { contentOf, headOf, locationsOf, textContent } from './calls.ts';
import type { Editor } from './editor.ts';
import { escaped } from './markdown.ts';
import type { CallChange, Narrator } from './narrator.ts';

export interface Asking {
  sessionId: string;
  editor: Editor;
  narrator: Narrator;
  /** Aborts when the question has closed. */
  signal: AbortSignal;
}

const DISMISS = '_dismiss';
const MAX_NAME_CHARS = 120;
const KINDS = new Map<string, PermissionOptionKind>([
  ['always', 'allow_always'],
  ['trust', 'allow_always'],
  ['refuse', 'reject_always'],
  ['explain', 'reject_once'],
  ['decline', 'reject_once'],
  ['cancel', 'reject_once'],
]);

const labelOf = ({ label, detail }: Choice): string => (detail ? `${label} (${detail})` : label);
const isNo = ({ id, key }: Choice): boolean => id === 'no' || key === 'n';
const kindOf = (choice: Choice): PermissionOptionKind =>
  KINDS.get(choice.id) ?? (isNo(choice) ? 'reject_once' : 'allow_once');

/** The protocol forbids a form that asks for a secret, and a form is no place for a whole file. A "no" holds without its reason. */
function canOffer(choice: Choice, { capabilities }: Editor): boolean {
  const { input } = choice;
  return !input || isNo(choice) || (Boolean(capabilities.elicitation?.form) && !input.secret && !input.fileName);
}

function optionsOf({ choices, stopsTurn }: Question, editor: Editor): PermissionOption[] {
  const options = choices
    .filter((choice) => canOffer(choice, editor))
    .map((choice) => ({
      optionId: choice.id,
      name: inert(oneLine(labelOf(choice), MAX_NAME_CHARS)),
      kind: kindOf(choice),
    }));
  if (options.some(({ kind }) => kind.startsWith('reject'))) return options;
  return [
    ...options,
    { optionId: DISMISS, name: stopsTurn ? 'Stop, and let me write' : 'Cancel', kind: 'reject_once' },
  ];
}

function callOf({ call, title, warning = '', body, choices }: Question, cwd: string, within?: string): CallChange {
  const head: CallChange = call
    ? headOf(call, cwd)
    : { toolCallId: within ?? crypto.randomUUID(), title: inert(title) };
  const cut = choices.filter((choice) => choice.id === 'always' || labelOf(choice).length > MAX_NAME_CHARS);
  return {
    ...head,
    status: 'pending',
    locations: locationsOf(body, cwd) ?? head.locations,
    content: [
      ...textContent(warning && `**Warning:** ${escaped(warning)}`),
      ...contentOf(body, cwd),
      // A button may have no room for these, and rules are seen whole before they are saved.
      ...textContent(escaped(cut.map(labelOf).join('\n'))),
    ],
  };
}

async function textFor({ prompt, initial }: NonNullable<Choice['input']>, asking: Asking): Promise<string | undefined> {
  const { editor, sessionId, signal } = asking;
  if (!editor.capabilities.elicitation?.form) return undefined;
  const requestedSchema = {
    type: 'object',
    properties: { text: { type: 'string', title: prompt, default: initial } },
  } as const;
  const reply = await editor.client.request(
    'elicitation/create',
    { sessionId, mode: 'form', message: prompt, requestedSchema },
    { cancellationSignal: signal },
  );
  if (reply.action !== 'accept') return undefined;
  const { text = initial ?? '' } = (reply.content ?? {}) as { text?: unknown };
  return String(text);
}

async function answerTo(question: Question, toolCall: CallChange, asking: Asking): Promise<Answer | undefined> {
  const { editor, sessionId, signal } = asking;
  const request: RequestPermissionRequest = { sessionId, toolCall, options: optionsOf(question, editor) };
  while (!signal.aborted) {
    const { outcome } = await editor.client.request('session/request_permission', request, {
      cancellationSignal: signal,
    });
    const choice = question.choices.find(({ id }) => outcome?.outcome === 'selected' && id === outcome.optionId);
    if (!choice || !canOffer(choice, editor)) break;
    const text = choice.input && (await textFor(choice.input, asking));
    if (!choice.input || text !== undefined || isNo(choice)) return { choice: choice.id, text };
  }
  return undefined;
}

/** Undefined when the user dismisses it. */
export async function ask(question: Question, asking: Asking): Promise<Answer | undefined> {
  const { editor, narrator, signal } = asking;
  if (!question.choices.some((choice) => canOffer(choice, editor)) && !question.stopsTurn) {
    narrator.notice(
      'warning',
      `“${question.title}” cannot be answered in this editor. Run \`oxbow\` in a terminal for it.`,
    );
    return undefined;
  }
  const within = question.stopsTurn ? narrator.soleCall : undefined;
  const toolCall = callOf(question, editor.cwd, within);
  const { toolCallId } = toolCall;
  let answer: Answer | undefined;
  narrator.call(toolCall);
  signal.addEventListener('abort', () => {
    const choice = question.choices.find(({ id }) => id === answer?.choice);
    const isYes = choice && kindOf(choice).startsWith('allow');
    // A call of the model's ends with its own event.
    if (!question.call && !within && narrator.isOpen(toolCallId))
      narrator.call({ toolCallId, status: isYes ? 'completed' : 'failed' });
  });
  answer = await answerTo(question, toolCall, asking);
  return answer;
}
