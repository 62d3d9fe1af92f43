// From the bytes of a response to text.
import { MIMEType } from 'node:util';
import sniffEncoding from 'html-encoding-sniffer';
import { isBinary } from '../../core/binary.ts';
import { attempt, ExpectedError } from '../../core/errors.ts';
import { defused } from '../../system/web/untrusted.ts';
import { ANCHOR, pageMarkdown } from './markdown.ts';

export interface Body {
  bytes: Uint8Array;
  contentType?: string;
  url: string;
}

export interface PageText {
  title: string;
  text: string;
  /** The line that the URL's fragment points to. */
  anchorAt?: number;
}

/** Only in HTML does a `<meta>` name the encoding. */
const BOM_BYTES = 3;
const HTML_START = /^\s*<(!doctype html|html|head|body)\b/i;

export function decode({ bytes, contentType = '' }: Body): { text: string; isHtml: boolean } {
  const type = attempt(() => new MIMEType(contentType));
  const isHtml = type ? /^(text\/html|application\/xhtml\+xml)$/.test(type.essence) : undefined;
  const encoding = sniffEncoding(isHtml === false ? bytes.subarray(0, BOM_BYTES) : bytes, {
    transportLayerEncodingLabel: type?.params.get('charset') ?? undefined,
    defaultEncoding: 'UTF-8',
  });
  if (!encoding.startsWith('UTF-16') && isBinary(bytes)) throw new ExpectedError('It is binary data, not text.');
  const decoder = attempt(() => new TextDecoder(encoding));
  if (!decoder) throw new ExpectedError(`Its encoding, ${encoding}, cannot be read.`);
  // Unless it streams, Node 20 and 22 take windows-1252 for Latin-1.
  const text = decoder.decode(bytes, { stream: true }) + decoder.decode();
  return { text, isHtml: isHtml ?? HTML_START.test(text.slice(0, 1000)) };
}

/** Anything but HTML stays as it is: to parse JSON would round its long numbers. */
export function pageText(body: Body): PageText {
  const { text: source, isHtml } = decode(body);
  if (!isHtml) return { title: '', text: defused(source) };
  const page = pageMarkdown(source, new URL(body.url));
  const at = page.text.indexOf(ANCHOR);
  const anchorAt = at < 0 ? undefined : defused(page.text.slice(0, page.text.lastIndexOf('\n', at) + 1)).length;
  return { title: defused(page.title), text: defused(page.text.replace(ANCHOR, '')), anchorAt };
}
