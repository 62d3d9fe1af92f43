export const DENSITIES = ['roomy', 'compact'] as const;
export type Density = (typeof DENSITIES)[number];

/** `dark` or `light`, by the terminal's background. */
export const AUTO_THEME = 'auto';
/** The terminal's own sixteen colours. */
export const TERMINAL_THEME = 'terminal';

export const TEXT_COLOURS = [
  'foreground',
  'accent',
  'faint',
  'heading',
  'link',
  'code',
  'good',
  'warning',
  'bad',
  'plan',
  'comment',
  'keyword',
  'string',
  'constant',
  'function',
  'type',
] as const;
export type TextColour = (typeof TEXT_COLOURS)[number];

/** Backgrounds for a part of the text. One that a theme leaves out is mixed from its other colours. */
export const TINTS = [
  'bar',
  'current_match',
  'match',
  'added_row',
  'removed_row',
  'added_words',
  'removed_words',
] as const;
export type Tint = (typeof TINTS)[number];

/** Each is `#rrggbb`. */
export type Palette = Record<'background' | TextColour, string> & Partial<Record<Tint, string>>;

export interface ThemeEntry {
  name: string;
  description: string;
  /** Why it cannot be used. */
  fault?: string;
}

export interface ThemeService {
  /** `auto`, the built-in ones, `terminal`, then the user's own. */
  list(): Promise<ThemeEntry[]>;
  /** Of any theme but `auto` and `terminal`. */
  palette(name: string): Promise<Palette>;
  /** Writes the user's config.toml. Gives a warning where a stronger setting wins over it. */
  save(choice: { theme: string; density: Density }): Promise<{ warning?: string }>;
}
