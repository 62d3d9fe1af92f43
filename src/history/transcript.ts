// A session as Markdown, and the way back. Markdown keeps what was said and shown, as text; JSON keeps everything.
import { type DiffDisplay, diffsIn } from '../core/display.ts';
import { fenced } from '../core/fences.ts';
import type { Message } from '../core/message.ts';
import type { Entry, MessageEntry } from './record.ts';
import { withLostResults } from './replay.ts';
import { timelineOf } from './rewind.ts';

const SPEAKER = /^##[ \u00a0](User|Assistant)[ \t]*$/im;
const COMPACTED = '*Here the conversation was compacted: from now on, the model had a digest of what is above.*';

/** A line that would read as a speaker's heading gains a backslash, and loses it on import. */
const guard = (text: string): string => text.replace(/^(?=\\*##[ \u00a0](User|Assistant)[ \t]*$)/gim, '\\');
const unguard = (text: string): string => text.replace(/^\\(?=\\*##[ \u00a0](User|Assistant)[ \t]*$)/gim, '');

const patchOf = ({ hunks }: DiffDisplay): string =>
  hunks.map((hunk) => `@@ -${hunk.oldStart} +${hunk.newStart} @@\n${hunk.lines.join('\n')}`).join('\n');

function blocksOf({ message, report, attached = [] }: MessageEntry): string[] {
  switch (message.role) {
    case 'user':
      return [
        message.text,
        ...attached.map(({ report }) => `*Attached: ${report.subject} (${report.summary ?? report.outcome})*`),
      ];
    case 'assistant':
      return message.parts.map((part) => {
        if (part.type === 'call') return '';
        return part.type === 'thinking' ? part.text.trim().replace(/^(?=[\s\S])/gm, '> ') : part.text.trim();
      });
    case 'tool': {
      const outcome = report && report.outcome !== 'ok' ? ` (${report.outcome})` : '';
      const heading = `**${report?.name ?? message.name}** ${report?.subject ?? ''}`.trimEnd() + outcome;
      const display = report?.display;
      if (display?.kind === 'diff') return [heading, fenced(patchOf(display), 'diff')];
      const diffs = diffsIn(display).map((diff) => fenced(`+++ ${diff.path}\n${patchOf(diff)}`, 'diff'));
      return [heading, fenced(message.text.trimEnd(), 'text'), ...diffs];
    }
  }
}

export function toMarkdown(title: string, entries: readonly Entry[]): string {
  const blocks = [`# ${title || 'Session'}`];
  let speaker = '';
  for (const entry of withLostResults(timelineOf(entries))) {
    if (entry.type === 'reduce' && entry.cut) blocks.push(COMPACTED);
    if (entry.type === 'attachment')
      blocks.push(guard(fenced(`$ ${entry.attachment.subject}\n${entry.attachment.text.trimEnd()}`, 'console')));
    if (entry.type !== 'message') continue;
    const own = blocksOf(entry).filter(Boolean);
    const name = entry.message.role === 'user' ? 'User' : 'Assistant';
    if (own.length > 0 && (name !== speaker || name === 'User')) {
      blocks.push(`## ${name}`);
      speaker = name;
    }
    blocks.push(...own.map(guard));
  }
  return `${blocks.join('\n\n')}\n`;
}

/** Only what the user and the model said. Results may hold what the user allowed to be read just once. */
export function spokenMarkdown(title: string, entries: readonly Entry[]): string {
  const spoken = timelineOf(entries).flatMap((entry): Entry[] => {
    if (entry.type !== 'message' || entry.message.role === 'tool') return [];
    const { message } = entry;
    if (message.role === 'user') return [{ type: 'message', message }];
    return [{ type: 'message', message: { ...message, parts: message.parts.filter(({ type }) => type === 'text') } }];
  });
  return toMarkdown(title, spoken);
}

export function fromMarkdown(markdown: string): { title: string; entries: Entry[] } {
  const [front = '', ...sections] = markdown.replace(/\r\n?/g, '\n').replaceAll(`\n${COMPACTED}\n`, '').split(SPEAKER);
  const entries: Entry[] = [];
  for (let at = 0; at < sections.length; at += 2) {
    const text = unguard(sections[at + 1] ?? '').trim();
    const message: Message =
      sections[at]?.toLowerCase() === 'user'
        ? { role: 'user', text }
        : { role: 'assistant', model: 'imported', parts: [{ type: 'text', text }] };
    if (text) entries.push({ type: 'message', message });
  }
  return { title: /^#[ \u00a0](.{1,200})/m.exec(front)?.[1]?.trim() ?? '', entries };
}
