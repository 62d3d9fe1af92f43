import { expect, onTestFinished, test, vi } from 'vitest';
import { ColourReplies } from '../../src/frontends/tui/terminal/colour-query.ts';

const REPLIES = '\x1b]10;rgb:2/2/2\x07\x1b]11;rgb:FDFD/f6f6/e3e3\x1b\\';

function asked() {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const replies = new ColourReplies(() => {});
  const keys = [];
  replies.expect();
  return { replies, keys, take: (bytes) => keys.push(replies.keysIn(bytes, (key) => keys.push(key))) };
}

test('replies that are cut at any two places leave only the keys around them', () => {
  const bytes = `a${REPLIES}\x1b[Ab`;
  for (let first = 0; first < bytes.length; first++) {
    for (let second = first; second < bytes.length; second++) {
      const { replies, keys, take } = asked();
      for (const piece of [bytes.slice(0, first), bytes.slice(first, second), bytes.slice(second)]) take(piece);
      expect([keys.join(''), replies.colours]).toEqual(['a\x1b[Ab', { foreground: '#222222', background: '#fdf6e3' }]);
    }
  }
});

test('Esc and brackets stay keys while no reply comes, and a very late one is still no text', () => {
  const { replies, keys, take } = asked();
  take('\x1b');
  vi.runAllTimers();
  for (const key of [']', '1']) take(key);
  vi.advanceTimersByTime(60_000);
  take('\x1b');
  take(REPLIES.slice(1));
  expect([keys.join(''), replies.colours.background]).toEqual(['\x1b]1\x1b', '#fdf6e3']);
});
