import type { Preferences } from '../../../core/preferences-service.ts';

/** Nothing may be redrawn: the terminal cannot, or a screen reader would read it again. */
export const wantsPlainLines = ({ usesScreenReader }: Preferences): boolean =>
  usesScreenReader || process.env.TERM === 'dumb' || process.env.INK_SCREEN_READER === 'true';
