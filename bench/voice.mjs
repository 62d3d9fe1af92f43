// `oxbow transcribe` with the tiny model, from start to exit. It needs espeak-ng, and downloads the model once.
import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { ROOT, scratch, timeOxbow } from './product.mjs';

const HOME = path.join(ROOT, 'node_modules', '.cache', 'oxbow-voice');
/** Ten seconds, as espeak-ng says them. */
const WORDS =
  'Please open the settings file and change the number of retries from three to five. ' +
  'Then run all of the tests and tell me which of them are still failing. ';

function spoken(name, text) {
  const file = path.join(scratch, name);
  execFileSync('espeak-ng', ['-v', 'en-us', '-s', '150', '-w', file, text]);
  return file;
}

async function transcribeMs(file) {
  const { ms, stdout } = await timeOxbow('--home', HOME, 'transcribe', '-m', 'tiny', file);
  if (!/tests/.test(stdout)) throw new Error(`The transcript is wrong: ${stdout}`);
  return ms;
}

export async function voice() {
  const short = spoken('short.wav', WORDS);
  // With the user's own proxy and registry settings.
  execFileSync(process.execPath, [path.join(ROOT, 'bin', 'oxbow.js'), '--home', HOME, 'transcribe', short]);
  return {
    'Transcribe 10 s of speech, model load included, ms': await transcribeMs(short),
    'Transcribe 100 s of speech, ms': await transcribeMs(spoken('long.wav', WORDS.repeat(10))),
  };
}
