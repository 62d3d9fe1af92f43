// A text that a model writes and the user confirms: a commit's message, or a pull request.
import fs from 'node:fs';
import path from 'node:path';
import { attempt } from '../../core/errors.ts';
import { objectAt, parseJson } from '../../core/json.ts';
import type { Answer, Choice, Question } from '../../core/question.ts';
import { inert, keepEnds } from '../../core/text.ts';
import { estimateTokens, fitTokens } from '../../core/tokens.ts';
import { readTextIfExists, writePrivateFile } from '../../system/files/private-file.ts';
import { describeError, isExpected } from '../../system/log.ts';
import type { FileChange } from './changes.ts';
import { fitChanges } from './fit.ts';
import type { FlowHost, Job } from './host.ts';

export interface DraftSubject {
  job: Exclude<Job, 'code-review'>;
  noun: string;
  /** The name under which an editor gets it. */
  fileName: string;
  /** A kept text is offered again only while this is the same. */
  version: string;
  files: FileChange[];
  /** What the model reads before the diff. */
  background: string[];
}

/** More diff makes a summary slower and dearer, and no better. */
const MAX_TOKENS = 16_000;
const MAX_TOKENS_ON_CPU = 2500;
const BACKGROUND_SHARE = 1 / 4;

/** Without the wrapping that small models add. */
function unwrapped(reply: string): string {
  const text = reply.replace(/^(?:here(?:'s| is)\b.*|\**(?:commit message|pull request)\**):\**\s*\n/i, '');
  const [first = '', ...rest] = (/^```.*\n([\s\S]*?)\n```$/.exec(text.trim())?.[1] ?? text).trim().split('\n');
  const title = first
    .replace(/^(?:#+ +)?(?:\**(?:title|subject)\**:\** +)?/i, '')
    .replace(/^(["`]|\*\*)([^"`*]+)\1$/, '$2');
  return inert(`${title}\n\n${rest.join('\n').trim()}`.trim());
}

export class Draft {
  text = '';
  readonly #file: string;

  constructor(
    private readonly host: FlowHost,
    public subject: DraftSubject,
  ) {
    this.#file = path.join(host.draftsFolder, `${subject.job}.json`);
  }

  /** Starts from `given`, or else from a text that was kept, or else from the model's. */
  async start(given?: string): Promise<void> {
    const { version, text } = objectAt(parseJson(readTextIfExists(this.#file) ?? ''));
    if (given) this.text = given;
    else if (version === this.subject.version && typeof text === 'string') {
      this.text = text;
      this.host.notify('info', `This is the ${this.subject.noun} that was kept from the last try.`);
    } else await this.#write('');
  }

  /** Shows the text until the user picks one of `actions`. Undefined when they back out. */
  async confirm(question: Pick<Question, 'title' | 'warning'>, actions: Choice[]): Promise<Answer | undefined> {
    const { noun, fileName } = this.subject;
    for (;;) {
      const { text } = this;
      const choices: Choice[] = [
        ...(text ? actions : []),
        {
          id: 'edit',
          key: 'e',
          label: text ? 'Edit it here' : 'Write it here',
          input: { prompt: `The ${noun} (ctrl+j for a new line)`, initial: text },
        },
        {
          id: 'editor',
          key: 'o',
          label: 'Open it in your editor',
          input: { prompt: `The ${noun}`, initial: `${text}\n`, fileName },
        },
        {
          id: 'again',
          key: 'r',
          label: 'Have the model write another',
          input: { prompt: 'What should be different? Enter alone leaves it to the model.' },
        },
      ];
      const answer = await this.host.ask({ ...question, body: { kind: 'output', text }, choices });
      if (answer?.choice === 'again') await this.#write(answer.text ?? '');
      else if (answer?.choice !== 'edit' && answer?.choice !== 'editor') return answer;
      else if (answer.text !== undefined) {
        this.text = answer.text.replaceAll('\r\n', '\n').trim();
        this.keep();
      }
    }
  }

  /** For the next run of the command, in this session or another. */
  keep(): void {
    if (this.text)
      attempt(() => writePrivateFile(this.#file, JSON.stringify({ version: this.subject.version, text: this.text })));
    else this.discard();
  }

  discard(): void {
    attempt(() => fs.rmSync(this.#file, { force: true }));
  }

  /** When the model fails, the text stays as it is, and the user can write their own. */
  async #write(wish: string): Promise<void> {
    const { job, noun, files, background } = this.subject;
    const request = [
      this.text && `The user wants another ${noun} than this one:\n${this.text}`,
      wish && `The user says: ${wish}`,
    ];
    const progress = { label: `Writing the ${noun}` };
    try {
      this.host.progress(progress);
      const writer = await this.host.writer(job);
      const reply = await writer.write(progress, (window) => {
        const room = Math.min(window, writer.isOnCpu ? MAX_TOKENS_ON_CPU : MAX_TOKENS);
        const [before, after] = [background, request].map((parts) =>
          fitTokens(parts.filter(Boolean).join('\n\n'), room * BACKGROUND_SHARE, keepEnds),
        );
        const ask = `${after}\n\nNow write the ${noun}.`.trim();
        return [before, fitChanges(files, room - estimateTokens(before + ask)), ask].join('\n\n').trim();
      });
      this.text = unwrapped(reply);
    } catch (error) {
      if (this.host.signal.aborted || !isExpected(error)) throw error;
      this.host.notify('warning', `No ${noun} was written. ${describeError(error)}`);
    }
  }
}
