import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { type ContentBlock, RequestError } from '@agentclientprotocol/sdk';
import { attempt } from '../../core/errors.ts';
import { mentionOf } from '../../core/mention.ts';
import type { Enclosure, Said } from '../../core/session.ts';
import { oneLine } from '../../core/text.ts';

/** A block's place in the message. What `isTyped` may name files. */
interface Part {
  text: string;
  isTyped?: boolean;
  enclosure?: Enclosure;
}

const refusal = (why: string): RequestError => RequestError.invalidParams(undefined, why);

/** The file of a URI as the user would write it, and the lines that a fragment such as `#L10:20` selects. */
function fileOf(uri: string, cwd: string): { name: string; range: string } | undefined {
  const file = attempt(() => fileURLToPath(uri));
  if (!file) return undefined;
  const relative = path.relative(cwd, file);
  const lines = /#L(\d+)(?:[:-]L?(\d+))?$/.exec(uri)?.slice(1).filter(Boolean);
  return { name: /^(\.\.|~)/.test(relative) ? file : relative || '.', range: lines ? `:${lines.join('-')}` : '' };
}

function partOf(block: ContentBlock, cwd: string): Part {
  switch (block.type) {
    case 'text':
      return { text: block.text, isTyped: true };
    case 'image':
      return { text: '[image]', enclosure: { name: 'The image', image: block.data } };
    case 'resource_link': {
      const file = fileOf(block.uri, cwd);
      return file ? { text: mentionOf(file.name, file.range), isTyped: true } : { text: block.uri };
    }
    case 'resource': {
      const { resource } = block;
      const file = fileOf(resource.uri, cwd);
      const name = file ? file.name + file.range : oneLine(resource.uri, 200);
      const text = `[${name}]`;
      if ('text' in resource) return { text, enclosure: { name, text: resource.text } };
      if (resource.mimeType?.startsWith('image/')) return { text, enclosure: { name, image: resource.blob } };
      if (file) return { text: mentionOf(file.name), isTyped: true };
      throw refusal(`${name} is neither text nor an image. Save it as a file, and name that.`);
    }
    case 'audio':
      throw refusal('Oxbow takes no audio in a prompt.');
  }
}

/** With a space wherever two parts would run into each other. */
function joined(parts: Part[]): string {
  const texts = parts.map(({ text }) => text).filter(Boolean);
  const runsOn = (at: number): boolean => /^\S{2}/.test(`${texts[at - 1]?.at(-1) ?? ' '}${texts[at]?.[0]}`);
  return texts.map((text, at) => (runsOn(at) ? ` ${text}` : text)).join('');
}

export function saidOf(blocks: ContentBlock[], cwd: string): Said {
  const parts = blocks.map((block) => partOf(block, cwd));
  const text = joined(parts).trim();
  if (!text) throw refusal('the prompt is empty.');
  const enclosures = parts.flatMap(({ enclosure }) => enclosure ?? []);
  return { text, typed: joined(parts.filter(({ isTyped }) => isTyped)), enclosures };
}
