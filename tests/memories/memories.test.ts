import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { estimateTokens } from '../../src/core/tokens.ts';
import { withoutKeys } from '../../src/features/memories/keys.ts';
import { memorySection } from '../../src/features/memories/prompt.ts';
import { changeMemory, readMemories, saveEdit } from '../../src/features/memories/store.ts';
import { KEY, setUp } from '../support/cli.ts';
import { readTree, tempFolder } from '../support/folders.ts';
import { KEYS, repl } from '../support/terminal.ts';

const remember = (args) => ({ calls: [['remember', args]] });
const system = (request) => request.body.messages[0].content;

test('a file that the user wrote keeps its other lines through changes', async () => {
  const text = '\ufeff# Mine\r\n* One\r\n  more\r\n1. Two\r\n\r\nA paragraph\r\nof two lines\r\n- Three';
  const file = path.join(tempFolder({ 'm.md': text }), 'm.md');
  expect(readMemories(file)).toEqual(['One more', 'Two', 'A paragraph of two lines', 'Three']);
  await changeMemory(file, { old: 'One more' });
  await changeMemory(file, { old: 'Two', next: '$& 2' });
  await changeMemory(file, { next: 'Four' });
  await changeMemory(file, { next: 'Four' });
  const before = fs.readFileSync(file, 'utf8');
  expect(before).toBe('# Mine\n- $& 2\n\nA paragraph\nof two lines\n- Three\n- Four\n');
  await changeMemory(file, { next: 'Meanwhile' });
  await saveEdit(file, before, '- Four, password: hunter2222');
  expect(fs.readFileSync(file, 'utf8')).toBe('- Four, password: [redacted]\n- Meanwhile\n');
});

test('what looks like a key is found, and talk of keys is left', () => {
  const keys = [
    `ghp_${'a1'.repeat(18)}`,
    `AKIA${'A'.repeat(16)}`,
    'postgres://me:s3cret@db/x',
    'the token is a1b2c3d4e5',
    'API_KEY="abc12345xyz"',
  ];
  const talk = [
    'The key is in ~/.ssh/id_ed25519',
    'The key is S3_ACCESS_KEY',
    'sk-learn-style-estimators-only',
    'token: $TOKEN_V2',
    'http://localhost:3000/a@b',
  ];
  expect([...keys, ...talk].filter((text) => withoutKeys(text) === text)).toEqual(talk);
});

test.each([2048, 32_000, 1e6])('in a window of %i the newest of both lists are kept', (window) => {
  const list = (name) => Array.from({ length: 2000 }, (_, at) => `${name} note ${at}`);
  const { text } = memorySection([list('project'), list('user')], window);
  expect(estimateTokens(text)).toBeLessThanOrEqual(Math.min(4000, window / 20));
  expect(text).toMatch(/user note 1999\n.*project note 1999\n\[recall/s);
});

test('off, they are not sent; headless, they are read and none is saved', async () => {
  const homeFiles = {
    'memories.md': `- Likes tabs\n- Has ${KEY}\n`,
    'config.toml': '[profiles.on]\nmemories = true\n',
  };
  const world = await setUp({ homeFiles, steps: [{ text: 'Off.' }, remember({ text: 'New' }), { text: 'On.' }] });
  await world.run(['exec', 'Hi']);
  await world.run(['exec', '--profile', 'on', '--permission-mode', 'full', 'Hi']);
  const [off, on, after] = world.model.requests;
  expect(off.raw).not.toMatch(/tabs|remember/);
  expect(system(on)).toContain('- Likes tabs\n- Has [redacted]');
  expect(after.body.messages.at(-1).content).toContain('Not saved');
  expect(Object.keys(readTree(world.home)).filter((name) => name.endsWith('memories.md'))).toEqual(['memories.md']);
});

test('the user switches them on, approves one, and deletes it', async () => {
  const steps = [
    { text: 'Zero.' },
    remember({ text: `Uses ${KEY}` }),
    remember({ fact: 'Uses pnpm' }),
    { text: 'First.' },
    { text: 'Second.' },
    { text: 'Third.' },
  ];
  const { tty, model, cwd } = await repl({ steps });
  const shows = (text) => tty.waitUntil(() => tty.screen().includes(text));
  const turn = async (answer) => {
    tty.send('Go');
    await shows(answer);
    await tty.idle();
    return model.requests.at(-1);
  };
  await turn('Zero.');
  tty.send('/memories on');
  await shows('Memories are on');
  tty.send('Use pnpm');
  await tty.asked('Remember this?');
  tty.type('y');
  await shows('First.');
  await tty.idle();
  expect(model.requests[2].body.messages.at(-1).content).toContain('cannot hold a key');
  tty.send('/new');
  await shows('New session');
  expect(system(await turn('Second.'))).toContain('\n- Uses pnpm');
  tty.send('/memories');
  await tty.asked('1 memory');
  tty.type(KEYS.enter);
  await tty.asked('A memory for this project');
  tty.type('d');
  await tty.asked('0 memories');
  tty.type(KEYS.esc);
  await tty.idle();
  expect((await turn('Third.')).raw).not.toContain('pnpm');
  expect(readTree(cwd)).toEqual({});
});
