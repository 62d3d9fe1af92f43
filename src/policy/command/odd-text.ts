import { forEachChild, type SyntaxNode } from 'unbash';

/** Characters on which the parser and bash might disagree, and a line break within a word. */
export const ODD_TEXT = /[\0-\x08\x0b-\x1f\x7f-\xa0\u2028\u2029\ufeff]|[^ \t]\\\n/;
/** Within quotes or a here-document they are plain text to both. */
const QUOTED_TYPES = new Set(['SingleQuoted', 'DoubleQuoted', 'HereDocBody']);

/** `text` without the bodies of its here-documents and quotes, unless something in them expands. */
export function withoutQuoted(script: SyntaxNode, text: string): string {
  const spans: { pos: number; end: number }[] = [];
  function collect(node: SyntaxNode): void {
    if (QUOTED_TYPES.has(node.type) && !('parts' in node && node.parts?.some(({ type }) => type !== 'Literal')))
      spans.push(node);
    else if (node.type !== 'Script' || !node.source) forEachChild(node, collect);
  }
  collect(script);
  spans.sort((a, b) => a.pos - b.pos);
  return [...spans, { pos: text.length }].map(({ pos }, at) => text.slice(spans[at - 1]?.end ?? 0, pos)).join(' ');
}
