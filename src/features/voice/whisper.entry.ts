import fs from 'node:fs';
import { RATE } from './audio.ts';
import { serve } from './helper-side.ts';
import type { Transcript, WhisperRequest, WhisperSetup } from './protocol.ts';
import { decode, type Generation } from './whisper/decode.ts';
import { loadNetwork } from './whisper/network.ts';
import { textReader } from './whisper/vocabulary.ts';

type Transcribe = (samples: Float32Array, language?: string) => Promise<Transcript>;

const readJson = <T>(file: string): T => JSON.parse(fs.readFileSync(file, 'utf8')) as T;

async function load(setup: WhisperSetup): Promise<Transcribe> {
  const generation = readJson<Generation>(setup.files.generation);
  const textOf = textReader(readJson(setup.files.vocabulary));
  const network = await loadNetwork(setup, readJson(setup.files.config));
  return async (samples, language) => {
    const decoded = await decode(await network(samples), generation, language, samples.length / RATE);
    return decoded ? { text: textOf(decoded.tokens), language: decoded.language } : { text: '' };
  };
}

let transcribe: Transcribe;

serve<WhisperRequest, Transcript>(async (request, send) => {
  if ('samples' in request) return send(await transcribe(request.samples, request.language));
  transcribe = await load(request.setup);
  send({ text: '' });
});
