// Turns a palette into styles for one terminal: its depth of colour, and the background that it really shows.
import chalk, { type ChalkInstance, type ForegroundColorName, type ModifierName } from 'chalk';
import { type Palette, TEXT_COLOURS, type TextColour, type Tint } from '../../../core/theme-service.ts';
import { type Style, type Styles, TERMINAL_STYLES } from './theme.ts';
import {
  brightest,
  hueOf,
  indexedColour,
  isLight,
  mix,
  nearestIndex,
  type Rgb,
  readable,
  rgbOf,
} from './theme-colours.ts';

/** What plain text is drawn in, and on. */
export interface Canvas {
  foreground: Rgb;
  background: Rgb;
}

/**
 * A tint is a share of a text colour over the background, less of it over a light one. 256 colours have no such
 * mixtures, so a diff's are picked by hand there.
 */
const MIXTURES: Record<Tint, { of: TextColour; share: [number, number]; index?: [number, number] }> = {
  bar: { of: 'faint', share: [0.2, 0.14] },
  current_match: { of: 'accent', share: [1, 0.65] },
  match: { of: 'warning', share: [0.9, 0.5], index: [179, 222] },
  added_row: { of: 'good', share: [0.13, 0.14], index: [22, 194] },
  removed_row: { of: 'bad', share: [0.14, 0.1], index: [52, 224] },
  added_words: { of: 'good', share: [0.32, 0.4], index: [28, 157] },
  removed_words: { of: 'bad', share: [0.36, 0.28], index: [88, 217] },
};
const BORDER_SHARE = 0.5;
const COLOUR_CODE = /\x1b\[(38;[25];[\d;]+|48;[\d;]+|49)m/g;

/** Where each of the terminal's colours ends, in degrees of hue. */
const HUES: [number, ForegroundColorName][] = [
  [18, 'red'],
  [70, 'yellow'],
  [165, 'green'],
  [200, 'cyan'],
  [245, 'blue'],
  [325, 'magenta'],
  [360, 'red'],
];

/** Fitting a colour takes time, and the first screen needs few. */
function lazy(make: () => Style): Style {
  let style: Style | undefined;
  return (text) => {
    style ??= make();
    return style(text);
  };
}

function textStyles(inkOf: (name: TextColour) => ChalkInstance): Styles {
  const ink = (name: TextColour, face?: ModifierName): Style => lazy(() => (face ? inkOf(name)[face] : inkOf(name)));
  return {
    ...TERMINAL_STYLES,
    ...Object.fromEntries(TEXT_COLOURS.map((name) => [name, ink(name)])),
    selected: ink('accent', 'bold'),
    thought: ink('faint', 'italic'),
    link: ink('link', 'underline'),
    heading: ink('heading', 'bold'),
    comment: ink('comment', 'italic'),
  };
}

/** The terminal's colour of the same hue, or a stand-in for one that is often too faint on this background. */
function sixteenColours(palette: Palette, background: Rgb): Styles {
  const standIns: Partial<Record<string, ForegroundColorName>> = isLight(background)
    ? { yellow: 'magenta', cyan: 'blue' }
    : { blue: 'blueBright' };
  return textStyles((name) => {
    if (name === 'faint' || name === 'comment') return chalk.dim;
    const hue = hueOf(rgbOf(palette[name]));
    const colour = hue === undefined ? undefined : HUES.find(([end]) => hue <= end)?.[1];
    return colour ? chalk[standIns[colour] ?? colour] : chalk;
  });
}

function inkOn(background: Rgb, colour: Rgb): ChalkInstance {
  const lifted = readable(colour, background);
  return chalk.level === 3 ? chalk.rgb(...lifted) : chalk.ansi256(nearestIndex(lifted, background));
}

/** A background that keeps readable whatever is drawn on it, except for what has a background of its own. */
function tint(wanted: Rgb, foreground: Rgb): Style {
  const index = chalk.level === 3 ? undefined : nearestIndex(wanted);
  const background = index ? indexedColour(index) : wanted;
  const plain = inkOn(background, foreground);
  const behind = index ? chalk.bgAnsi256(index) : chalk.bgRgb(...background);
  const paint: Style = (text) => behind(plain(text));
  const refitted = new Map<string, string>();
  const refit = (code: string): string => {
    const [, depth, first = 0, green = 0, blue = 0] = code.split(';').map(Number);
    const colour = depth === 2 ? ([first, green, blue] as const) : indexedColour(Math.max(16, first));
    const opening = inkOn(background, colour)(' ').split(' ')[0] as string;
    refitted.set(code, opening);
    return opening;
  };
  return (text) => {
    let isCovered = false;
    return paint(
      text.replace(COLOUR_CODE, (whole, code: string) => {
        if (code.startsWith('38')) return isCovered ? whole : (refitted.get(code) ?? refit(code));
        isCovered = code !== '49';
        return whole;
      }),
    );
  };
}

export function stylesOf(palette: Palette, { foreground, background }: Canvas): Styles {
  if (chalk.level < 2) return sixteenColours(palette, background);
  const side = isLight(background) ? 1 : 0;
  const tintOf = (name: Tint): Style => {
    const { of, share, index } = MIXTURES[name];
    // The dark inks of a light theme would give muddy tints.
    const source =
      side && name !== 'bar' ? mix(rgbOf(palette[of]), brightest(rgbOf(palette[of])), 0.6) : rgbOf(palette[of]);
    const mixed = index && chalk.level === 2 ? indexedColour(index[side]) : mix(background, source, share[side]);
    return tint(
      palette[name] ? rgbOf(palette[name]) : mixed,
      name.endsWith('match') && !side ? background : foreground,
    );
  };
  const border = mix(background, readable(rgbOf(palette.faint), background), BORDER_SHARE);
  return {
    ...textStyles((name) => inkOn(background, rgbOf(palette[name]))),
    border: chalk.level === 3 ? chalk.rgb(...border) : chalk.ansi256(nearestIndex(border)),
    bar: lazy(() => tintOf('bar')),
    currentMatch: lazy(() => tintOf('current_match')),
    match: lazy(() => tintOf('match')),
    addedRow: lazy(() => tintOf('added_row')),
    removedRow: lazy(() => tintOf('removed_row')),
    addedWords: lazy(() => tintOf('added_words')),
    removedWords: lazy(() => tintOf('removed_words')),
  };
}
