// What the checks of one model need from the rest of Oxbow.
import type { Json, JsonObject } from '../../core/json.ts';
import type {
  EmbeddedModel,
  HttpModel,
  ModelEvent,
  ModelRequest,
  ModelSpec,
  Provider,
  ServerKind,
} from '../../core/model.ts';
import type { Fix } from './finding.ts';

export interface ServerFacts {
  /** Undefined for a hosted service, or a server that Oxbow does not know. */
  kind?: ServerKind;
  /** The window that Oxbow's requests get. */
  contextWindow?: number;
  isOnCpu?: boolean;
  /** The address that answered, where a short name such as `llama:ID` allows several. */
  baseUrl?: string;
  isLoading?: boolean;
  models: { id: string }[];
  /** The one that answers to the model's id. */
  model?: { id: string; takesTools?: boolean };
}

export interface HttpAnswer {
  status: number;
  json?: Json;
}

interface SubjectBase<Model extends ModelSpec> {
  model: Model;
  /** `main`, or a role such as `vision`. None for a model that is merely there. */
  roles: string[];
  /** One without retries or recovery, so that it shows what the server itself does. */
  provider(model: Model): Promise<Provider>;
}

export interface HttpSubject extends SubjectBase<HttpModel> {
  /** Where the user sets the key. */
  keyFix: Fix;
  /** Where the key comes from, such as a variable or a store. */
  keyOrigin?: string;
  /** What `vllm serve` needs for this family of models, where Oxbow has a preset. */
  vllmFlags?: string;
  inspect(signal: AbortSignal): Promise<ServerFacts>;
  /** A GET, or a POST of `body`, with the key and the headers of `model`. */
  request(model: HttpModel, url: string, signal: AbortSignal, body?: JsonObject): Promise<HttpAnswer>;
  /** A reply's events as Oxbow sees them, after it has looked for calls and reasoning in their text. */
  recover(events: ModelEvent[], request: ModelRequest): Promise<ModelEvent[]>;
  /** Whether Oxbow would answer this refusal of a request's tools by putting them in the prompt. */
  survives(refusal: Error, request: ModelRequest): Promise<boolean>;
}

export interface EmbeddedSubject extends SubjectBase<EmbeddedModel> {
  hasRuntime(): boolean;
  /** Undefined when it is not downloaded. Throws when it is there and cannot be used. */
  file(): Promise<string | undefined>;
}

export type Subject = HttpSubject | EmbeddedSubject;

export const isHttp = (subject: Subject): subject is HttpSubject => subject.model.wire !== 'embedded';
