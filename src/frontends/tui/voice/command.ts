import { ExpectedError } from '../../../core/errors.ts';
import { formatBytes } from '../../../core/text.ts';
import type { Voice, VoiceSetting } from '../../../core/voice.ts';
import type { Client } from '../client.ts';
import { insertWord } from '../input/insert-word.ts';
import { VoicePanel } from './panel.ts';

const TITLES: Record<VoiceSetting, string> = {
  model: 'Which speech model? A larger one hears better, and takes longer.',
  language: 'Which language do you speak?',
  microphone: 'Which microphone?',
};

/** Undefined when the user has closed the panel. */
async function withPanel<T>(panel: VoicePanel, work: (panel: VoicePanel) => Promise<T>): Promise<T | undefined> {
  try {
    const result = await work(panel);
    return panel.closing.signal.aborted ? undefined : result;
  } catch (error) {
    if (panel.closing.signal.aborted) return undefined;
    throw error;
  } finally {
    panel.dispose();
  }
}

/** No recording follows, since the user may have walked away from a long download. */
async function setUp(client: Client, voice: Voice, key: string): Promise<void> {
  const missing = voice.missing();
  const total = formatBytes(missing.reduce((sum, { bytes }) => sum + bytes, 0));
  const answer = await client.ask({
    title: `Dictation runs on this machine. It needs ${missing.map(({ label }) => label).join(', ')}.`,
    choices: [
      { id: 'yes', label: 'Download', detail: `about ${total} on disk` },
      { id: 'no', label: 'Not now', detail: '/voice model lists the other models' },
    ],
  });
  if (answer?.choice !== 'yes') return;
  await withPanel(new VoicePanel(client, key), async (panel) => {
    const { signal } = panel.closing;
    panel.show({ phase: 'installing', progress: { label: 'Setting up dictation' } });
    await voice.install({ signal, onProgress: (progress) => panel.show({ phase: 'installing', progress }) });
    client.notify('info', `Dictation is ready. Press ${key} or run /voice, and speak.`);
  });
}

async function dictate(client: Client, voice: Voice, key: string): Promise<void> {
  const dictated = await withPanel(new VoicePanel(client, key), (panel) =>
    voice.dictate({ finish: panel.finishing.signal, signal: panel.closing.signal, onState: (now) => panel.show(now) }),
  );
  if (dictated?.warning) client.notify('warning', dictated.warning);
  if (!dictated?.text) return;
  insertWord(client, dictated.text);
  // A long paste is folded, but this is there to be read.
  const { draft } = client.composer;
  if (!draft.editor.text.includes(dictated.text)) draft.unfold();
}

async function choose(client: Client, voice: Voice, setting: VoiceSetting, given: string): Promise<void> {
  const asked = async (): Promise<string | undefined> => {
    const question = { title: TITLES[setting], isMenu: true, searchable: setting === 'language' };
    return (await client.ask({ ...question, ...(await voice.choices(setting)) }))?.choice;
  };
  const value = given || (await asked());
  if (value) client.notify('info', `voice.${setting} is now ${await voice.set(setting, value)}.`);
}

/** Resolves once it has the keys. */
export async function runVoice(client: Client, argument: string, key: string): Promise<void> {
  const [word = '', ...rest] = argument.split(/\s+/);
  const action = word.toLowerCase();
  const voice = await client.openVoice();
  if (!action) client.attempt(() => (voice.missing().length > 0 ? setUp : dictate)(client, voice, key));
  else if (Object.hasOwn(TITLES, action))
    client.attempt(() => choose(client, voice, action as VoiceSetting, rest.join(' ')));
  else if (action === 'unload')
    client.notify('info', voice.unload() ? 'The speech model is unloaded.' : 'No speech model is loaded.');
  else throw new ExpectedError('/voice takes model, language, microphone or unload. Alone, it records.');
}
