/** How the user wants a client to behave. */
export interface Preferences {
  notify: 'auto' | 'bell' | 'off';
  notifyAfterS: number;
  setsTerminalTitle: boolean;
}

export interface PreferencesService {
  /** As the settings have them now. */
  get(): Promise<Preferences>;
}
