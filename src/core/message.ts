import type { Json, JsonObject } from './json.ts';
import { oneLine } from './text.ts';

export const MAX_SUBJECT_CHARS = 500;

export interface Image {
  mediaType: 'image/png' | 'image/jpeg' | 'image/gif' | 'image/webp';
  base64: string;
  /** In pixels. */
  width?: number;
  height?: number;
}

/** What a call gave. Unlike anybody's words, it can be cut down or pruned. */
export interface Result {
  callId: string;
  /** Never empty. */
  text: string;
  isError?: boolean;
  images?: Image[];
}

/** The result of a call that the user made, by naming a file or running a command. */
export interface Attachment extends Result {
  kind: 'path' | 'command';
  subject: string;
}

export interface UserMessage {
  role: 'user';
  /** The user's own words. Empty when Oxbow alone speaks. */
  text: string;
  /** What Oxbow tells the model with this message: the date, a change of mode. */
  notes?: string[];
  /** Each has a message of its own, without words, before the one that it came with. */
  attachment?: Attachment;
}

export interface TextPart {
  type: 'text';
  text: string;
}

export interface ThinkingPart {
  type: 'thinking';
  text: string;
  /** What the adapter needs to send this back, such as a signature. Only the model that wrote it gets it. */
  replay?: Json;
}

export interface CallPart {
  type: 'call';
  /** Unique within the session. */
  id: string;
  name: string;
  /** Always valid JSON: `{}` stands for arguments that were cut off or unreadable. */
  args: JsonObject;
  replay?: Json;
}

export type AssistantPart = TextPart | ThinkingPart | CallPart;

/** Holds at least one text or call part, and no empty text. */
export interface AssistantMessage {
  role: 'assistant';
  /** The `name` of the model that wrote it. */
  model: string;
  parts: AssistantPart[];
}

export interface ToolMessage extends Result {
  role: 'tool';
  name: string;
}

/**
 * A history starts with a user message, and each call is followed by its result. A user message may follow
 * another or a result: adapters merge them where the wire wants roles to alternate. Messages never change,
 * so a translation can be cached by identity.
 */
export type Message = UserMessage | AssistantMessage | ToolMessage;

/** Its text cannot close the element, and so pass for the user's words. */
function attachmentContent({ kind, subject, text }: Attachment): string {
  const body = text.replace(/<\/(?=attachment\s*>)/gi, '<\\/');
  return `<attachment ${kind}=${JSON.stringify(subject)}>\n${body}\n</attachment>`;
}

/** A user message as the model reads it, images aside. */
export function userContent({ text, notes = [], attachment }: UserMessage): string {
  const told = notes.map((note) => `<system-note>${note}</system-note>`);
  return [...told, attachment && attachmentContent(attachment), text].filter(Boolean).join('\n');
}

export function resultOf(message: Message): Result | undefined {
  if (message.role === 'assistant') return undefined;
  return message.role === 'tool' ? message : message.attachment;
}

export const resultsOf = (messages: readonly Message[]): Result[] =>
  messages.flatMap((message) => resultOf(message) ?? []);

export const imagesOf = (message: Message): Image[] => resultOf(message)?.images ?? [];

export const hasImages = (messages: readonly Message[]): boolean =>
  messages.some((message) => resultOf(message)?.images?.length);

export function assistantText({ parts }: AssistantMessage): string {
  return parts.map((part) => (part.type === 'text' ? part.text : '')).join('');
}

export function callsOf({ parts }: AssistantMessage): CallPart[] {
  return parts.filter((part) => part.type === 'call');
}

/** What a call seems to be about, for when its tool has not said. */
export function subjectOf(args: JsonObject): string {
  return oneLine(Object.values(args).find((value) => typeof value === 'string') ?? '', MAX_SUBJECT_CHARS);
}

const ID_ALPHABET = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789';

/** Nine alphanumeric characters, the one form that every chat template accepts. */
export function newCallId(): string {
  return Array.from({ length: 9 }, () => ID_ALPHABET[Math.floor(Math.random() * ID_ALPHABET.length)]).join('');
}
