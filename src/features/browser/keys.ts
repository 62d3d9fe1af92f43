// Keys as models spell them, in the driver's names.
const NAMES = `Enter Escape Tab Space Backspace Delete Insert Home End PageUp PageDown
  ArrowUp ArrowDown ArrowLeft ArrowRight Control Shift Alt Meta`.split(/\s+/);

const BY_SPELLING = new Map([
  ...NAMES.map((name) => [name.toLowerCase(), name] as const),
  ...['Up', 'Down', 'Left', 'Right'].map((way) => [way.toLowerCase(), `Arrow${way}`] as const),
  ...Object.entries({ return: 'Enter', esc: 'Escape', del: 'Delete', ctrl: 'Control', cmd: 'Meta', option: 'Alt' }),
]);

/** `ctrl+a` is `Control+a`. To the driver, a line break is Enter too. */
export function keyNamed(text: string): string {
  return text
    .replace(/(?<=^|\+)[\r\n]+$/, 'Enter')
    .replace(/\w{2,}/g, (word) => BY_SPELLING.get(word.toLowerCase()) ?? word.replace(/^f(?=\d)/, 'F'));
}
