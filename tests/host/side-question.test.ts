import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { gate } from '../support/model-server.ts';
import { KEYS, repl } from '../support/terminal.ts';

test('a side question extends the last request, and is in neither the next one nor the log', async () => {
  const end = gate();
  const steps = [
    { text: 'First.' },
    { text: 'Aside one.' },
    { text: ['Half ', end.closed, 'and whole.'] },
    { text: 'Aside two.' },
    { text: 'Third.' },
  ];
  const { tty, model, home } = await repl({ steps });
  for (const [line, reply] of [
    ['one', 'First.'],
    ['/side why so?', '┃ Aside one.'],
  ]) {
    tty.send(line);
    await tty.waitFor(reply);
    await tty.idle();
  }
  tty.send('two');
  await tty.waitFor('Half');
  tty.send('/btw why so?');
  await tty.waitFor('┃ Aside two.');
  end.open();
  await tty.waitFor('Half and whole.');
  await tty.idle();
  tty.send('three');
  await tty.waitFor('Third.');

  for (const at of [1, 3]) {
    const { messages, ...rest } = model.requests[at - 1].body;
    const { messages: extended, ...same } = model.requests[at].body;
    expect(same).toEqual(rest);
    // Two messages of the user's in a row are sent as one.
    expect(JSON.stringify(extended)).toContain(JSON.stringify(messages).slice(0, -'"}]'.length));
  }
  const files = fs.readdirSync(home, { recursive: true }).filter((name) => /sessions.*\.jsonl$/.test(name));
  const log = files.map((name) => fs.readFileSync(path.join(home, name), 'utf8')).join();
  expect(log).toContain('Half and whole.');
  expect(log + model.requests[4].raw).not.toMatch(/Aside|why so/);
});

test('a side question runs no call, and Esc drops it', async () => {
  const call = { calls: [['write', { path: 'a.txt', content: 'a' }]] };
  const { tty, model, cwd } = await repl({ steps: [call, { text: 'In words.' }, { text: [gate().closed] }] });
  tty.send('/side what now?');
  await tty.waitFor('┃ In words.');
  expect([model.requests[1].body.tools, fs.readdirSync(cwd)]).toEqual([undefined, []]);
  tty.send('/side and then?');
  await tty.waitUntil(() => model.requests.length === 3);
  tty.type(KEYS.esc);
  await tty.waitFor('The side question was dropped.');
});
