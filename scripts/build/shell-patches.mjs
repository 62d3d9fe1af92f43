import { replace } from './patch-plugin.mjs';

export const shellPatches = [
  {
    // They get their targets in order, and a search from the first is quadratic over many on one line.
    name: 'unbash: look for the next here-document from the last',
    file: 'unbash/dist/lexer.js',
    apply: (source) =>
      replace(
        source,
        'for (const hd of this.pendingHereDocs) {',
        'for (const hd of this.pendingHereDocs.slice(this.pendingHereDocs.findLastIndex((hd) => hd.target) + 1)) {',
      ),
  },
];
