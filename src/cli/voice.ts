import { mergeLayers } from '../config/layers.ts';
import { loadSettings } from '../config/load.ts';
import type { Settings } from '../config/settings.ts';
import type { Voice } from '../core/voice.ts';
import { LocalVoice, type VoiceSettings } from '../features/voice/index.ts';
import { locate, type Options } from './options.ts';

export function voiceSettings({ layers }: Settings): VoiceSettings {
  const { model = 'tiny', language = 'auto', microphone = 'default', keep_loaded } = mergeLayers(layers).voice ?? {};
  return { model, language, microphone, keepsLoaded: keep_loaded ?? false };
}

/** It reads the settings of this machine anew, whatever machine the session is on. */
export async function openVoice(options: Options): Promise<Voice> {
  const settings = await loadSettings({ ...locate(options), env: process.env });
  const { paths } = settings;
  return new LocalVoice(voiceSettings(settings), paths, async (setting, value) =>
    (await import('../config/edit.ts')).editConfig(paths, { keys: ['voice', setting], value }),
  );
}
