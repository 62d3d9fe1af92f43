// From Enter to the request, for messages that attach something.
import assert from 'node:assert';
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { percentile } from './percentile.mjs';
import { model, project, withRepl } from './product.mjs';

const PNG_START = Buffer.from('89504e470d0a1a0a0000000d494844520000078000000438', 'hex');
const ROUNDS = 5;

async function sendMs(text, attachments) {
  model.play(Array.from({ length: ROUNDS + 1 }, (_, at) => ({ text: `Answer${at}.` })));
  return withRepl([], async (repl) => {
    await repl.shown('Ask for a change');
    const times = [];
    for (let round = 0; round <= ROUNDS; round++) {
      const startedAt = performance.now();
      repl.type(`\x1b[200~${text} now\x1b[201~\r`);
      await repl.shown(`Answer${round}.`);
      const { arrivedAt, body } = model.requests.at(-1);
      assert.equal(String(body).split('</attachment>').length - 1, attachments);
      times.push(arrivedAt - startedAt);
      const opened = repl.shown('New session');
      await new Promise((resolve) => setTimeout(resolve, 200));
      repl.type('/new\r');
      await opened;
    }
    // The first round also loads the engine.
    return percentile(times.slice(1), 0.5);
  });
}

export async function attach() {
  const folder = path.join(project, 'attach');
  const write = (name, content) => fs.writeFileSync(path.join(folder, name), content);
  const lines = (count) => 'const value = compute(first, second);\n'.repeat(count);
  fs.mkdirSync(folder, { recursive: true });
  const names = Array.from({ length: 50 }, (_, at) => `${at}.js`);
  for (const name of names) write(name, lines(200));
  write('huge.js', lines(1_300_000));
  write('shot.png', Buffer.concat([PNG_START, randomBytes(3.5e6)]));
  const figures = {
    'Enter to request, no attachment, ms': await sendMs('Look', 0),
    'Enter to request, a file of 200 lines, ms': await sendMs('@attach/0.js', 1),
    'Enter to request, 50 such files, ms': await sendMs(names.map((name) => `@attach/${name}`).join(' '), 50),
    'Enter to request, a file of 50 MB, ms': await sendMs('@attach/huge.js', 1),
    'Enter to request, an image of 3.5 MB, ms': await sendMs('@attach/shot.png', 1),
  };
  fs.rmSync(folder, { recursive: true });
  return figures;
}
