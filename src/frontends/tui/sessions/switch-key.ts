export const SWITCH_KEY = 'ctrl+s';
