import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { setUp } from '../support/cli.ts';
import { tempFolder } from '../support/folders.ts';
import { gate } from '../support/model-server.ts';
import { KEYS, startRepl } from '../support/terminal.ts';
import { until } from '../support/until.ts';
import { setUpVoice, sox, speak, startSound } from './support/voice.ts';

const WORDS = 'Please open the window and write a test.';
const HEARD = /open the window/i;
const ALT_V = '\x1bv';
const homeFiles = { 'config.toml': '[voice]\nmodel = "tiny.en"\n' };

const childrenOf = (pid) =>
  fs
    .readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8')
    .split(' ')
    .filter(Boolean)
    .filter((child) => {
      try {
        return /(whisper|recorder)\.js/.test(fs.readFileSync(`/proc/${child}/cmdline`, 'utf8'));
      } catch {
        return false;
      }
    });

async function dictating(options = {}) {
  const sound = await startSound();
  const world = await setUpVoice({ homeFiles, env: sound.env, ...options });
  const tty = startRepl(world, options.args);
  await tty.idle();
  return { ...world, sound, tty, shows: (text) => tty.waitUntil(() => tty.screen().includes(text)) };
}

test.each([['-r 44100 -c 2 -b 24'], ['-r 48000 -e float -b 32'], ['-r 16000 -b 8']])(
  'speech that is saved with %s is heard',
  async (format) => {
    const world = await setUpVoice({ homeFiles });
    const result = await world.run(['transcribe', sox([speak(WORDS), ...format.split(' ')])]);
    expect(result).toMatchObject({ code: 0, stdout: expect.stringMatching(HEARD), stderr: '' });
  },
);

test('the language is detected, or set', async () => {
  const world = await setUpVoice();
  const french = speak('Bonjour, je voudrais savoir pourquoi le programme ne marche pas aujourd’hui.', 'fr');
  const detected = JSON.parse((await world.run(['transcribe', french, '--json'])).stdout);
  expect(detected).toMatchObject({ language: 'fr', model: 'tiny', text: expect.stringContaining('marche pas') });
  const german = speak('Guten Morgen. Bitte öffne die Datei und ändere die Farbe.', 'de');
  expect((await world.run(['transcribe', german, '--language', 'German'])).stdout).toMatch(/Guten Morgen.*öffne/);
});

test('a file longer than a window is heard to its end, across a long silence', async () => {
  const world = await setUpVoice({ homeFiles });
  const first = sox([speak(WORDS)], 'pad', '0', '25');
  const last = speak('The second thing is the search box. It is too slow when there are many results.');
  const { stdout } = await world.run(['transcribe', sox([first, last, first, last])]);
  expect(stdout).toMatch(/(open the window.*second thing.*many results.*){2}/i);
});

test.each([['trim 0 5'], ['synth 5 pinknoise vol 0.1'], ['synth 0.6 pinknoise vol 0.3 pad 1 2']])(
  '%s gives no text',
  async (effects) => {
    const world = await setUpVoice();
    const result = await world.run(['transcribe', sox(['-n', '-r', '16000', '-b', '16'], ...effects.split(' '))]);
    expect(result).toMatchObject({ code: 0, stdout: '', stderr: 'oxbow: no speech was heard.\n' });
  },
);

test('a damaged model is named', async () => {
  const world = await setUpVoice();
  const folder = tempFolder();
  fs.cpSync(path.join(world.home, 'voice', 'tiny'), folder, { recursive: true });
  fs.truncateSync(path.join(folder, 'onnx', 'encoder_model.onnx'), 1000);
  const result = await world.run(['transcribe', speak(WORDS), '-m', folder]);
  expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining(`The speech model ${folder} failed`) });
});

test('the key records with a meter, the words join the draft, and nothing stays behind', async () => {
  const { tty, sound, model, home, shows } = await dictating({ steps: [{ text: 'Done.' }] });
  tty.type('First:');
  await shows('First:');
  tty.type(ALT_V);
  await tty.waitFor(/Recording 0:0\d +░{20} +TestMic/);
  await Promise.all([sound.play(speak(WORDS)), shows('████████')]);
  tty.type(KEYS.enter);
  await shows('Transcribing');
  tty.type(' now');
  await tty.waitFor(/❯ First: now Please open the window/i);
  expect(model.requests).toEqual([]);
  await until(() => childrenOf(tty.pid).length === 0 && !sound.isRecorded());
  tty.type(KEYS.enter);
  await tty.waitFor('Done.');
  expect(model.requests[0].raw).toMatch(HEARD);
  const stored = fs.readdirSync(home, { recursive: true }).filter((name) => !/^(runtimes|voice)\b|cache/.test(name));
  expect(stored.filter((name) => fs.statSync(path.join(home, name)).size > 30_000)).toEqual([]);
});

test('silence and Esc leave the draft alone, and a model can be kept', async () => {
  const config = `${homeFiles['config.toml']}keep_loaded = true\n`;
  const { tty, sound, shows, run } = await dictating({ homeFiles: { 'config.toml': config } });
  tty.send('/voice');
  await shows('Recording 0:01');
  tty.type(ALT_V);
  await tty.waitFor('No speech was heard from TestMic. Is it muted');
  await until(() => childrenOf(tty.pid).length === 1);
  const kept = childrenOf(tty.pid);
  tty.type(ALT_V);
  await shows('Recording');
  expect(sound.isRecorded()).toBe(true);
  await sound.play(speak(WORDS));
  tty.type(KEYS.esc);
  await tty.idle();
  await until(() => !sound.isRecorded() && childrenOf(tty.pid).length <= 1);
  expect(childrenOf(tty.pid)).toEqual(kept);
  tty.send('/voice unload');
  await until(() => childrenOf(tty.pid).length === 0);
  expect(tty.all()).not.toMatch(HEARD);
  expect((await run(['doctor', '--quick'])).stdout).toContain('Whisper tiny.en, with TestMic');
});

test('what was said before the microphone went away is kept', async () => {
  const { tty, sound, shows } = await dictating();
  tty.type(ALT_V);
  await shows('Recording');
  await sound.play(speak(WORDS));
  sound.stop();
  await tty.waitFor(/The microphone failed.*❯ Please open the window/is);
});

test('the Enter that ends a recording approves nothing', async () => {
  const held = gate();
  const steps = [{ text: ['Wait.\n\n', held.closed], calls: [['write', { path: 'a.txt', content: 'one' }]] }];
  const { tty, sound, shows, cwd } = await dictating({ steps, args: ['--permission-mode', 'ask'] });
  tty.send('Write it');
  await tty.waitFor('Wait.');
  tty.type(ALT_V);
  await shows('Recording');
  held.open();
  await sound.play(speak(WORDS));
  tty.type(KEYS.enter);
  await tty.waitFor(/Your draft is kept: Please open the window/i);
  expect(fs.existsSync(path.join(cwd, 'a.txt'))).toBe(false);
});

test('a missing microphone is found before the model is downloaded', async () => {
  const sound = await startSound({ hasMicrophone: false });
  const world = await setUpVoice({ homeFiles: { 'config.toml': '[voice]\nmodel = "large"\n' }, env: sound.env });
  const tty = startRepl(world);
  await tty.idle();
  tty.send('/voice');
  await tty.asked('Whisper large');
  tty.type(KEYS.enter);
  await tty.waitFor('No microphone was found');
});

test('under --connect the client records, with its own model', async () => {
  const host = await setUp();
  const socket = path.join(host.base, 'host.sock');
  host.start(['serve', '--listen', socket]);
  await until(() => fs.existsSync(socket));
  const { tty, sound, shows } = await dictating({ args: ['--connect', socket] });
  tty.type(ALT_V);
  await shows('Recording');
  await sound.play(speak(WORDS));
  tty.type(KEYS.enter);
  await tty.waitFor(HEARD);
  expect(fs.existsSync(path.join(host.home, 'runtimes'))).toBe(false);
});
