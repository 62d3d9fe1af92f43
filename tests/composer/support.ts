export const OK = { text: 'Answered.' };

/** The user's text in the last request. */
export const sent = (model) =>
  model.requests
    .at(-1)
    .body.messages.at(-1)
    .content.replace(/^<system-note>.*\n/, '');

/** Waits until the caret's row reads `row`. */
export const onRow = (tty, row) => tty.waitUntil(() => tty.cursor().row === row);

/** Types `keys`, and waits for `expected` in the window. */
export async function press(tty, keys, expected) {
  tty.type(keys);
  await tty.waitUntil(() => (expected.test ? expected.test(tty.screen()) : tty.screen().includes(expected)));
}
