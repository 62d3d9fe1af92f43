import type { Density } from './theme-service.ts';

/** How the user wants a client to behave. */
export interface Preferences {
  notify: 'auto' | 'bell' | 'off';
  notifyAfterS: number;
  setsTerminalTitle: boolean;
  /** In lower case. */
  theme: string;
  density: Density;
  /** A chosen theme may change the terminal's background and text colour. */
  setsTerminalColours: boolean;
  usesScreenReader: boolean;
}

export interface PreferencesService {
  /** As the settings have them now. */
  get(): Promise<Preferences>;
}
