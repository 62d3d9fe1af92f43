import type { TurnChanges } from '../../../core/changes.ts';
import { describeReduction } from '../../../core/context-use.ts';
import type { Progress } from '../../../core/model.ts';
import type { CallReport, SessionEvent } from '../../../core/session.ts';
import { plural } from '../../../core/text.ts';
import { failureText } from '../view/calls.ts';
import { displayLines } from './display-lines.ts';

const LEVELS = { info: '', warning: 'Warning: ', error: 'Error: ' };
const OUTCOMES = { ok: 'Done', error: 'Failed', denied: 'Denied', cancelled: 'Interrupted' };

const callLine = ({ name, subject, outcome, summary }: CallReport): string =>
  `${OUTCOMES[outcome]}: ${name} ${subject}`.trimEnd() + (summary ? ` (${summary})` : '');

function changeLines({ files, count, uncovered }: TurnChanges): string[] {
  const names = files.map(({ path, kind }) => `${path} ${kind}`);
  if (count > names.length) names.push(`${count - names.length} more`);
  return [
    ...(count > 0 ? [`${plural(count, 'file')}: ${names.join(', ')}. /undo takes that back.`] : []),
    ...(uncovered.length > 0 ? [`Warning: undo does not cover ${uncovered.join(', ')}.`] : []),
  ];
}

/** Tells events as whole lines, each once, with a word in the place of each mark and colour. */
export class Narrator {
  #partial = '';
  #isReplying = false;
  #isThinking = false;
  #progress = '';
  /** The calls whose subagent has started. */
  readonly #subagents = new Set<string>();
  /** The body of the last approval, which need not be read again. */
  #previewed?: string;

  linesOf(event: SessionEvent): string[] {
    switch (event.type) {
      case 'text':
        return this.#reply(event.text);
      case 'thinking': {
        const lines = this.#isThinking ? [] : ['Thinking.'];
        this.#isThinking = true;
        return lines;
      }
      case 'retract':
        this.#partial = '';
        return [];
      case 'progress':
        return this.#progressLines(event.progress);
      case 'status':
      case 'pending':
      case 'calling':
      case 'call_output':
        return [];
      default:
        return [...this.#endReply(), ...this.#blockLines(event)];
    }
  }

  #blockLines(event: SessionEvent): string[] {
    switch (event.type) {
      case 'question':
        this.#previewed = JSON.stringify(event.question.body);
        return [];
      case 'call_end': {
        const { outcome, display } = event;
        const head = callLine(event);
        this.#subagents.delete(event.id);
        if (outcome === 'error') return [head, failureText(event, event.text)];
        return display && JSON.stringify(display) !== this.#previewed ? [head, ...displayLines(display)] : [head];
      }
      case 'nested_call':
        return event.call.outcome === 'denied' ? [callLine(event.call)] : [];
      case 'subagent': {
        const { id, number, title, state, call } = event;
        if (call) return [`Subagent #${number}. ${callLine(call)}`];
        if (state === 'queued' || this.#subagents.has(id)) return [];
        this.#subagents.add(id);
        return [`Subagent #${number} starts: ${title}`];
      }
      case 'attached':
        if (event.outcome === 'error') return [`Error: ${event.text}`];
        return [`${event.outcome === 'ok' ? 'Attached' : 'Not attached'}: ${event.subject} ${event.summary ?? ''}`];
      case 'retry':
        return [`Warning: ${event.reason} Trying again, ${event.attempt} of ${event.maxAttempts}.`];
      case 'notice':
        return [LEVELS[event.level] + event.text];
      case 'reduced':
        return [describeReduction(event) ?? []].flat();
      case 'display':
        return displayLines(event.display);
      case 'returned':
        return event.texts.map((text) => `Not sent: ${text}`);
      case 'open_beside':
        return [`That session is open already. To attach to it: oxbow --connect -r ${event.sessionId}`];
      case 'terminal':
        return ['Error: a run action needs the full-screen REPL.'];
      case 'turn_end':
        return [
          ...(event.error ? [`Error: ${event.error}`] : event.outcome === 'cancelled' ? ['Interrupted.'] : []),
          ...(event.changes ? changeLines(event.changes) : []),
        ];
      default:
        return [];
    }
  }

  #reply(text: string): string[] {
    if (!this.#isReplying && !text.trim()) return [];
    const lines = (this.#isReplying ? text : `Oxbow:\n${text.trimStart()}`).split('\n');
    this.#isReplying = true;
    lines[0] = this.#partial + lines[0];
    this.#partial = lines.pop() as string;
    return lines.map((line) => line.trimEnd());
  }

  #endReply(): string[] {
    const rest = this.#partial ? [this.#partial] : [];
    [this.#partial, this.#isReplying, this.#isThinking] = ['', false, false];
    return rest;
  }

  /** At its start and at each quarter. */
  #progressLines(progress: Progress | undefined): string[] {
    const { label = '', done = 0, total, isBackground } = progress ?? {};
    const quarters = total ? Math.floor((4 * done) / total) : 0;
    const [before, line] = [this.#progress, quarters > 0 ? `${label}: ${quarters * 25}%` : label];
    this.#progress = line;
    return line && line !== before && !isBackground ? [line] : [];
  }
}
