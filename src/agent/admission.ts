// What features add to a message of the user's, before it joins a turn.
import { sizeOfAll } from '../context/size.ts';
import { ExpectedError } from '../core/errors.ts';
import type { Attached, Feature, MessageScope } from '../core/feature.ts';
import { newCallId } from '../core/message.ts';
import type { Said } from '../core/session.ts';
import { estimateTokens } from '../core/tokens.ts';
import type { Facts } from '../core/tool.ts';
import type { Budget } from './budget.ts';
import type { Pipeline } from './pipeline.ts';

export interface Admitted {
  notes: string[];
  attached: Attached[];
  facts: Facts;
  pins?: Record<string, string>;
}

interface AdmissionScope {
  features: readonly Feature[];
  pipeline: Pipeline;
  budget: Budget;
  signal: AbortSignal;
}

/** Attachments may take this share of the room that is free, or the share that a compaction would leave them. */
const FREE_SHARE = 0.6;
const KEPT_SHARE = 0.3;
const CHARS_PER_TOKEN = 3;
const MAX_ATTACHED_CHARS = 400_000;

function messageScope({ pipeline, budget, signal }: AdmissionScope, text: string, startsTurn: boolean): MessageScope {
  const told: Facts = {};
  return {
    signal,
    startsTurn,
    roomChars() {
      const room = budget.gauge().room - estimateTokens(text);
      const free = room - sizeOfAll(budget.journal.context.messages);
      const tokens = Math.max(0, free * FREE_SHARE, room * KEPT_SHARE);
      return Math.min(MAX_ATTACHED_CHARS, Math.floor(tokens * CHARS_PER_TOKEN));
    },
    async attach(name, prepared, { maxChars, isApproved }) {
      const result = await pipeline.run(
        { part: { type: 'call', id: newCallId(), name, args: {} }, prepared },
        { signal, maxChars, emit() {}, ready: Promise.resolve(), retry: isApproved ? 'approved' : 'ask' },
      );
      const { report, storedIn, output } = result;
      const { isError, images, isCut } = output;
      const { text, facts } = pipeline.withAddenda(result, budget.gauge().resultChars, told);
      Object.assign(told, facts);
      return {
        attachment: { callId: report.id, kind: 'path', subject: report.subject, text, isError, images },
        report: isCut ? { ...report, isCut, summary: `${report.summary}, cut to fit` } : report,
        facts,
        storedIn,
      };
    },
  };
}

export async function admit(
  scope: AdmissionScope,
  message: Said,
  startsTurn: boolean,
): Promise<Admitted | { refusal: string }> {
  const admitted: Admitted = { notes: [], attached: [], facts: {} };
  const forFeatures = messageScope(scope, message.text, startsTurn);
  try {
    for (const feature of scope.features) {
      const admission = (await feature.beforeMessage?.(message, forFeatures)) ?? {};
      if ('refusal' in admission) return admission;
      admitted.notes.push(...(admission.notes ?? []));
      admitted.attached.push(...(admission.attached ?? []));
      Object.assign(admitted.facts, admission.facts);
      if (admission.pins) admitted.pins = { ...admitted.pins, ...admission.pins };
    }
  } catch (error) {
    if (error instanceof ExpectedError) return { refusal: error.message };
    throw error;
  }
  return admitted;
}
