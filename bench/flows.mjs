import { setTimeout as sleep } from 'node:timers/promises';
import { changedRepository } from './git.mjs';
import { model, withRepl } from './product.mjs';

/** From Enter on a typed command until `proof` is drawn. */
function command(root, line, proof) {
  return withRepl(['-C', root], async (repl) => {
    await repl.shown('scripted');
    await repl.timed(`${line} `, line);
    await sleep(300);
    return repl.timed('\r', proof);
  });
}

/** The model answers at once, so these are Oxbow's and git's own times. */
export async function flows() {
  const figures = {};
  for (const [files, lines] of [
    [3, 30],
    [100, 100],
    [1000, 100],
  ]) {
    const root = changedRepository(files, lines, true);
    const size = `${files * lines * 2} lines in ${files} files`;
    model.play([{ text: 'Rename the constants' }]);
    figures[`/commit to its message, ${size}, ms`] = await command(root, '/commit', 'Rename the constants');
    model.play(Array(5).fill({ text: 'No findings.' }));
    figures[`/review to its end or its question, ${size}, ms`] = await command(
      root,
      '/review',
      files > 3 ? 'This takes' : 'No findings',
    );
    if (files > 3) continue;
    figures['/branch, ms'] = await command(root, '/branch', 'New branch');
    figures['/settings, ms'] = await command(root, '/settings', 'Everything else');
  }
  return figures;
}
