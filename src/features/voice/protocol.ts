// What Oxbow and its two helper processes say to each other. Sound passes between them in memory.

export interface ModelFiles {
  config: string;
  generation: string;
  vocabulary: string;
  encoder: string;
  decoder: string;
}

export interface WhisperSetup {
  runtimeFolder: string;
  files: ModelFiles;
  threads: number;
}

/** Each is answered once: the set-up with no text. */
export type WhisperRequest = { setup: WhisperSetup } | { samples: Float32Array; language?: string };

export interface Transcript {
  text: string;
  /** Absent where nothing was said. */
  language?: string;
}

/** Without `device` it only lists the devices. -1 is the system's default. */
export interface RecorderRequest {
  runtimeFolder: string;
  device?: number;
  /** Otherwise the device is only opened. */
  records?: boolean;
}

export type RecorderReport = { devices: string[] } | { opened: string } | { samples: Int16Array };

export interface Failure {
  failure: string;
}
