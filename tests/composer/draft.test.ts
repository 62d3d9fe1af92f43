import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Draft } from '../../src/frontends/tui/input/draft.ts';
import { gate } from '../support/model-server.ts';
import { ctrl, KEYS, pasted, repl } from '../support/terminal.ts';
import { OK, onRow, press, sent } from './support.ts';

const LONG = Array.from({ length: 40 }, (_, at) => `row ${at}`).join('\n');
const FOLD = '[Pasted 40 lines: row 0 row 1 row 2 r…]';

test('however pastes are cut, folded, killed and recalled, the message is what was pasted', () => {
  const piece = fc.constantFrom('word ', '\n', LONG, 'x'.repeat(1200), '$&', '\u{10f000}', '日本');
  const property = fc.property(fc.array(fc.tuple(piece, fc.boolean()), { minLength: 1 }), (pieces) => {
    const texts = [];
    const draft = new Draft({ load: () => texts, add: (text) => texts.push(text) });
    for (const [text, continues] of pieces) {
      if (!continues) draft.editor.insert('-');
      draft.paste(text, continues);
    }
    const whole = pieces.map(([text, continues]) => (continues ? text : `-${text}`)).join('');
    expect(draft.text).toBe(whole);
    while (!draft.isEmpty) draft.editor.press({ name: 'ctrl+u' });
    draft.take();
    draft.editor.press({ name: 'ctrl+y' });
    expect(draft.text).toBe(whole);
    const message = draft.take();
    draft.browse(-1);
    expect(draft.take()).toBe(message);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('a fold is deleted and undone as one, comes back folded, and unfolds on a second paste', async () => {
  const { tty, model } = await repl({ steps: [OK] });
  tty.type(`see ${pasted(LONG)}`);
  await onRow(tty, `❯ see ${FOLD}`);
  tty.type(KEYS.backspace);
  await onRow(tty, '❯ see');
  tty.type('\x1f');
  await onRow(tty, `❯ see ${FOLD}`);
  await press(tty, ctrl('c'), 'Ask for a change');
  tty.type(KEYS.up);
  await onRow(tty, `❯ see ${FOLD}`);
  tty.type(pasted(LONG));
  await onRow(tty, '  row 39');
  await press(tty, KEYS.backspace + KEYS.enter, 'Answered.');
  expect(sent(model)).toBe(`see ${LONG.slice(0, -1)}`);
});

test('Ctrl+G edits the whole draft, and a failed editor changes nothing', async () => {
  const script = 'grep -q fail "$1" && exit 1; grep -q "row 39" "$1" && printf "added\\r\\n" >> "$1"';
  const { tty, model } = await repl({ steps: [OK], files: { 'edit.sh': script }, env: { EDITOR: 'sh edit.sh' } });
  await press(tty, `fail${ctrl('g')}`, /draft is as it was[\s\S]*❯ fail/);
  await press(tty, `${ctrl('u')}${pasted(LONG)}${ctrl('x')}${ctrl('e')}`, `❯ ${FOLD}\n  added\n─`);
  await press(tty, KEYS.enter, 'Answered.');
  expect(sent(model)).toBe(`${LONG}\nadded`);
});

test('after /paste, Enter breaks the line until Ctrl+D sends; a ! draft looks like a command', async () => {
  const { tty, model } = await repl({ steps: [OK] });
  await press(tty, '!ls @x', /shell command ─+\n\$ !ls @x\n── enter runs it/);
  tty.type(ctrl('u'));
  tty.send('/paste');
  await tty.waitFor('ctrl+d sends');
  tty.type(pasted('one') + KEYS.enter + pasted('two'));
  await onRow(tty, '  two');
  await press(tty, ctrl('d'), 'Answered.');
  expect(sent(model)).toBe('one\ntwo');
});

test('Up takes waiting messages back, and the turn goes on', async () => {
  const { closed, open } = gate();
  const { tty, model } = await repl({ steps: [{ text: ['Busy.', closed, ' Done.'] }] });
  tty.send('task');
  await tty.waitFor('Busy.');
  await press(tty, 'later', 'enter steers · tab queues');
  await press(tty, KEYS.tab, /Queued, after this turn: later\n +↑ to edit/);
  tty.type(KEYS.up);
  await onRow(tty, '❯ later');
  open();
  await tty.waitUntil(() => tty.screen().includes('Done.') && !tty.screen().includes('esc to interrupt'));
  expect(model.requests).toHaveLength(1);
});

test('Alt keys and undo arrive from plain and extended keyboards', async () => {
  const { tty } = await repl();
  tty.type('one two\x1bt');
  await onRow(tty, '❯ two one');
  tty.type('\x1b[45;6u');
  await onRow(tty, '❯ one two');
  tty.type('\x1b/\x1b[44;4u\x1b[27;3;117~');
  await onRow(tty, '❯ TWO one');
});
