import { expect, test } from 'vitest';
import { OK, sent } from '../composer/support.ts';
import { gate } from '../support/model-server.ts';
import { ctrl, KEYS, pasted, repl, startRepl } from '../support/terminal.ts';

test.each([
  ['Ctrl+J', '\n'],
  ['kitty’s Shift+Enter', '\x1b[13;2u'],
  ['xterm’s Shift+Enter', '\x1b[27;2;13~'],
  ['Alt+Enter', '\x1b\r'],
])('%s makes a new line', async (_, keys) => {
  const { tty, model } = await repl({ steps: [OK] });
  tty.type('one');
  await tty.waitFor('❯ one');
  tty.type(keys);
  await tty.waitUntil(() => tty.cursor().row === '');
  tty.send('two');
  await tty.waitFor('Answered.');
  expect(sent(model)).toBe('one\ntwo');
});

test('extended keys are requested, and Ctrl+J is advertised', async () => {
  const { tty } = await repl();
  expect(tty.raw()).toContain('\x1b[>1u');
  expect(tty.raw()).toContain('\x1b[>4;2m');
  expect(tty.screen()).toContain('ctrl+j new line');
});

test('a large paste in pieces arrives whole, does not submit, and stays editable', async () => {
  const { tty, model } = await repl({ steps: [OK] });
  const text = Array.from({ length: 3000 }, (_, at) => `line ${at}\tof the paste`).join('\n');
  const bytes = pasted(`${text.replaceAll('\n', '\r')}\rx`);
  for (let at = 0; at < bytes.length; at += 999) tty.type(bytes.slice(at, at + 999));
  await tty.waitFor('❯ [Pasted 3001 lines: line 0 of');
  expect(model.requests).toEqual([]);
  tty.type('\x1be');
  await tty.waitFor('line 2999');
  expect(tty.screen()).toContain('↑ more');
  tty.type(KEYS.backspace);
  tty.send('end');
  await tty.waitFor('Answered.');
  expect(sent(model) === `${text}\nend`).toBe(true);
});

test('an unbracketed paste does not submit', async () => {
  const { tty, model } = await repl({ steps: [OK] });
  tty.type('one\rtwo\rthree\r');
  await tty.waitFor(/❯ one\n {2}two\n {2}three\n\n─/);
  expect(model.requests).toEqual([]);
});

test('text with Enter in one burst submits', async () => {
  const { tty, model } = await repl({ steps: [OK] });
  tty.type('typed ahead\r');
  await tty.waitFor('Answered.');
  expect(sent(model)).toBe('typed ahead');
});

test('the real cursor sits at the caret, in cells, and deletes take whole graphemes', async () => {
  const { tty, model } = await repl({ steps: [OK] });
  tty.type('a日本');
  await tty.waitUntil(() => tty.cursor().x === 7);
  tty.type(KEYS.left);
  await tty.waitUntil(() => tty.cursor().x === 5 && tty.cursor().row === '❯ a日本');
  tty.type(`${ctrl('e')}e\u0301👩‍👩‍👧${KEYS.backspace}${KEYS.backspace}`);
  tty.send('!');
  await tty.waitFor('Answered.');
  expect(sent(model)).toBe('a日本!');
});

test('in a multiplexer the real cursor follows an input method in mid-reply too', async () => {
  const { tty } = await repl({ steps: [{ text: ['Half said', gate().closed] }], env: { STY: 'test' } });
  tty.send('task');
  await tty.waitFor('Half said');
  tty.type('한글');
  await tty.waitUntil(() => tty.cursor().x === 6 && tty.cursor().row === '❯ 한글');
});

test('Up brings back earlier messages, after a restart too, and Down the draft', async () => {
  const world = await repl({ steps: [OK] });
  world.tty.send('remember me');
  await world.tty.waitFor('Answered.');
  world.tty.type(ctrl('d'));
  await world.tty.exited();
  const tty = startRepl(world);
  await tty.idle();
  tty.type(`draft${KEYS.up}`);
  await tty.waitUntil(() => tty.cursor().row === '❯ remember me');
  tty.type(KEYS.down);
  await tty.waitUntil(() => tty.cursor().row === '❯ draft');
});

test('the slash menu describes, filters and runs commands', async () => {
  const { tty } = await repl();
  tty.type('/');
  await tty.waitFor(/\/model +Switch the model/);
  tty.type('sta');
  await tty.waitUntil(() => !tty.screen().includes('/model'));
  tty.type(KEYS.enter);
  await tty.waitFor(/Model +test-model/);
});

test('a message that starts with a path is no command, and an unknown command says so', async () => {
  const { tty, model } = await repl({ steps: [OK] });
  tty.send('/nope');
  await tty.waitFor('There is no command /nope');
  tty.send('/etc/hosts is odd');
  await tty.waitFor('Answered.');
  expect(sent(model)).toBe('/etc/hosts is odd');
});

test('in a turn, Enter steers at the next step and Tab queues for afterwards', async () => {
  const { closed, open } = gate();
  const steps = [{ text: ['Busy.', closed], calls: [['think', { thought: 'x' }]] }, { text: 'First done.' }, OK];
  const { tty, model } = await repl({ steps });
  tty.send('task');
  await tty.waitFor('Busy.');
  tty.type(`${pasted('later')}${KEYS.tab}`);
  tty.send('meanwhile');
  await tty.waitFor(/after this turn: later\n.*at the next step: meanwhile/);
  open();
  await tty.waitFor('Answered.');
  expect(model.requests.slice(1).map(({ body }) => body.messages.at(-1).content)).toEqual(['meanwhile', 'later']);
});

test('Esc stops the turn, keeps the partial text, and gives waiting messages back', async () => {
  const { tty, model } = await repl({ steps: [{ text: ['Half a thought', gate().closed] }, OK] });
  tty.send('task');
  await tty.waitFor('Half a thought');
  tty.send('waiting');
  await tty.waitFor('next step: waiting');
  tty.type(KEYS.esc);
  await tty.waitFor(/Half a thought\n\n· Interrupted\./);
  await tty.waitUntil(() => tty.cursor().row === '❯ waiting');
  expect(model.requests).toHaveLength(1);
  tty.type(KEYS.enter);
  await tty.waitFor('Answered.');
  expect(model.requests[1].body.messages.at(-2)).toMatchObject({ role: 'assistant', content: 'Half a thought' });
});
