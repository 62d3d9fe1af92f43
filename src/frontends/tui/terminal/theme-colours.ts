/** Red, green and blue, each from 0 to 255. */
export type Rgb = readonly [number, number, number];

export const BLACK: Rgb = [0, 0, 0];
export const WHITE: Rgb = [255, 255, 255];

const channels = (valueAt: (at: 0 | 1 | 2) => number): Rgb => [valueAt(0), valueAt(1), valueAt(2)];

export const rgbOf = (hex: string): Rgb => channels((at) => Number.parseInt(hex.slice(1 + at * 2, 3 + at * 2), 16));

export const hexOf = (colour: Rgb): string => `#${Buffer.from(colour).toString('hex')}`;

/** `share` of the way from one colour to the other. */
export const mix = (from: Rgb, to: Rgb, share: number): Rgb =>
  channels((at) => Math.round(from[at] + (to[at] - from[at]) * share));

/** The same hue at full strength. */
export const brightest = (colour: Rgb): Rgb => channels((at) => (colour[at] * 255) / Math.max(1, ...colour));

function luminance(colour: Rgb): number {
  const [red, green, blue] = channels((at) => {
    const value = colour[at] / 255;
    return value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4;
  });
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}

/** As WCAG 2 defines it: from 1 to 21. */
export function contrast(one: Rgb, other: Rgb): number {
  const ratio = (luminance(one) + 0.05) / (luminance(other) + 0.05);
  return Math.max(ratio, 1 / ratio);
}

export const isLight = (background: Rgb): boolean => contrast(background, BLACK) > contrast(background, WHITE);

/** WCAG's level AA. Black or white reaches it on any background. */
const READABLE = 4.5;
const LIFT_STEPS = 25;

export const isReadable = (colour: Rgb, background: Rgb): boolean => contrast(colour, background) >= READABLE;

/** `colour`, made just as much lighter or darker as it takes. */
export function readable(colour: Rgb, background: Rgb): Rgb {
  const extreme = isLight(background) ? BLACK : WHITE;
  for (let step = 0; step < LIFT_STEPS; step++) {
    const lifted = mix(colour, extreme, step / LIFT_STEPS);
    if (isReadable(lifted, background)) return lifted;
  }
  return extreme;
}

const cubeLevel = (step: number): number => step && 55 + step * 40;

/** One of the 240 colours that follow the user's own sixteen: a cube, then greys. */
export function indexedColour(index: number): Rgb {
  const at = index - 16;
  const grey = 8 + (index - 232) * 10;
  if (index >= 232) return [grey, grey, grey];
  return [cubeLevel(Math.floor(at / 36)), cubeLevel(Math.floor(at / 6) % 6), cubeLevel(at % 6)];
}

/** Hue counts for more than lightness here, or every pastel would turn grey. */
function distance(one: Rgb, other: Rgb): number {
  const red = one[0] - other[0];
  const green = one[1] - other[1];
  const blue = one[2] - other[2];
  return (red + green + blue) ** 2 / 6 + (red - green) ** 2 + (green - blue) ** 2 + (blue - red) ** 2;
}

/** The nearest of those 240 that is readable `on` a background, where one is given. */
export function nearestIndex(colour: Rgb, on?: Rgb): number {
  let [best, least] = [16, Number.POSITIVE_INFINITY];
  for (let index = 16; index < 256; index++) {
    const candidate = indexedColour(index);
    const away = distance(colour, candidate);
    if (away < least && (!on || isReadable(candidate, on))) [best, least] = [index, away];
  }
  return best;
}

/** In degrees from red. A grey has none. */
export function hueOf([red, green, blue]: Rgb): number | undefined {
  if (Math.max(red, green, blue) - Math.min(red, green, blue) < 32) return undefined;
  return ((Math.atan2(Math.sqrt(3) * (green - blue), 2 * red - green - blue) * 180) / Math.PI + 360) % 360;
}
