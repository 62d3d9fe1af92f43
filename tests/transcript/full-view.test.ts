import { expect, test } from 'vitest';
import { setUp } from '../support/cli.ts';
import { gate } from '../support/model-server.ts';
import { ctrl, KEYS, repl, startRepl } from '../support/terminal.ts';

const shows = (tty, text) => tty.waitUntil(() => tty.screen().includes(text));
const search = (tty, query) => tty.type(`/${query}${KEYS.enter}`);

test('Ctrl+O has all of a resumed and compacted session: thinking, scripts, and output that the model never got', async () => {
  const world = await setUp({
    steps: [
      {
        thinking: `${'Hmm. '.repeat(200)}A late thought.`,
        calls: [['bash', { command: 'true second-line\nseq 100000' }]],
      },
      { text: 'Counted.' },
      { text: 'A wordy answer.\n'.repeat(3000) },
      { text: `${'The user asked twice, and was answered. '.repeat(8)}\n\nThe digest.` },
    ],
  });
  await world.run(['exec', '--permission-mode', 'full', 'the first question']);
  await world.run(['exec', '-c', 'the second question']);
  const tty = startRepl(world, ['-c']);
  await tty.idle();
  tty.send('/compact');
  await tty.waitFor('Compacted to a summary');
  await tty.idle();
  expect(tty.all()).not.toContain('Counted.');
  const before = tty.all();

  tty.type(ctrl('o'));
  await shows(tty, 'The digest.');
  tty.type('g');
  await shows(tty, '❯ the first question');
  search(tty, 'late thought');
  await tty.waitUntil(() => tty.screen().includes('n next') && tty.screen().includes('  seq 100000'));
  search(tty, '54321');
  await shows(tty, '│ 54320\n   │ 54321\n   │ 54322');
  tty.type(']');
  await shows(tty, '❯ the second question');
  search(tty, 'nowhere');
  await shows(tty, 'not found');
  tty.type('q');
  await tty.idle();
  expect(tty.all()).toBe(before);
});

test('it follows a running turn, opens over an approval, and leaves out what was rewound', async () => {
  const pause = gate();
  const { tty } = await repl({
    args: ['--permission-mode', 'ask'],
    steps: [
      {
        text: ['The first half\n\n', pause.closed, 'and the second.'],
        calls: [['write', { path: 'a.txt', content: 'x' }]],
      },
      { status: 400, body: { error: { message: 'Bad request.' } } },
    ],
  });
  tty.send('task');
  await tty.waitFor('The first half');
  tty.type(ctrl('o'));
  await tty.waitUntil(() => /Transcript.*working.*❯ task\n\n The first half/s.test(tty.screen()));
  pause.open();
  await shows(tty, 'needs an answer');
  expect(tty.screen()).toMatch(/❯ task\n\n The first half\n\n and the second\.\n(?!.*half)/s);
  tty.type(ctrl('o'));
  await tty.asked('a.txt');
  tty.type(ctrl('o'));
  await shows(tty, 'Transcript');
  tty.type('q');
  await tty.asked('a.txt');
  tty.type(KEYS.esc);
  await tty.idle();
  tty.send('/rewind');
  await tty.asked('task');
  tty.type(KEYS.enter);
  await tty.asked('Conversation only');
  tty.type(KEYS.enter);
  await tty.waitUntil(() => /❯ task\n─/.test(tty.screen()));
  tty.type(ctrl('o'));
  await shows(tty, 'Transcript');
  expect(tty.screen()).not.toContain('half');
});
