import { expect, test } from 'vitest';
import { chooseMicrophone } from '../../src/features/voice/microphone.ts';
import { passagesOf } from '../../src/features/voice/passages.ts';
import { decode } from '../../src/features/voice/whisper/decode.ts';
import { logMel } from '../../src/features/voice/whisper/mel.ts';
import { textReader } from '../../src/features/voice/whisper/vocabulary.ts';

/** `levelAt` gives a tone's level at each second. */
function passages(seconds, levelAt, offset = 0) {
  const samples = new Float32Array(seconds * 16_000).map((_, at) => offset + levelAt(at / 16_000) * Math.sin(at));
  return [...passagesOf({ length: samples.length, read: (start, end) => samples.subarray(start, end) })];
}

test('silence, a hum and a click are no speech', () => {
  expect(passages(0, () => 0)).toEqual([]);
  expect(passages(3, () => 0)).toEqual([]);
  expect(passages(3, () => 0.2)).toEqual([]);
  expect(passages(3, (time) => (time > 1 && time < 1.04 ? 0.9 : 0.001))).toEqual([]);
});

test('a long pause is shortened, and a quiet voice is heard over an offset', () => {
  const found = passages(20, (time) => (time < 1 || time > 19 ? 0.003 : 0), 0.05);
  expect(found.map(({ samples }) => Math.round(samples.length / 16_000))).toEqual([3]);
});

test('long speech is cut in a pause, and none is lost', () => {
  const found = passages(50, (time) => (time % 1 < 0.1 || (time > 23.4 && time < 23.8) ? 0 : 0.5));
  expect(found.map(({ share }) => share * 50)).toEqual([expect.closeTo(23.6, 0), 50]);
  expect(found.reduce((sum, { samples }) => sum + samples.length, 0)).toBe(50 * 16_000);
});

// The values are those of WhisperFeatureExtractor, in Hugging Face's transformers.
test.each([
  [80, [1, 0, 1.2268], [17, 10, 1.4078], [58, 50, 1.3175], [75, 99, 1.2244], [0, 2999, -0.583]],
  [128, [2, 0, 1.2353], [28, 10, 1.4709], [92, 50, 1.3446], [121, 99, 1.3099], [0, 2999, -0.5272]],
])('the spectrogram of a chirp in %i bands', (bands, ...points) => {
  const mel = logMel(
    new Float32Array(16_000).map((_, at) => 0.5 * Math.sin((at * at) / 12_000)),
    bands,
  );
  for (const [band, time, value] of points) expect(mel[band * 3000 + time]).toBeCloseTo(value, 3);
});

test('a letter that is split over two tokens is joined', () => {
  expect(textReader({ ĠgrÃ: 0, '¼n': 1 })([0, 1])).toBe(' grün');
});

test('a model that repeats itself is made to go on', async () => {
  const generation = { eos_token_id: 2, decoder_start_token_id: 3, no_timestamps_token_id: 5 };
  const decoded = await decode(async () => Float32Array.of(9, 0, 5, 0, 0, 0, 0), generation, undefined, 1);
  expect(decoded.tokens).toEqual(Array(16).fill(0));
});

test('a microphone is chosen by a part of its name, and the speakers are none', () => {
  const devices = ['Monitor of USB Audio', 'USB Audio'];
  expect([chooseMicrophone(devices, 'usb'), chooseMicrophone(devices, 'default')]).toEqual([1, -1]);
  expect(() => chooseMicrophone(devices, 'headset')).toThrow('There is no microphone "headset"');
  for (const only of ['Monitor of Dummy Output', 'NULL Capture Device'])
    expect(() => chooseMicrophone([only], 'default')).toThrow('No microphone was found');
});
