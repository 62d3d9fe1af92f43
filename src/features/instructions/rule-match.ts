import picomatch from 'picomatch';

/** As in a `.gitignore`: a glob without a slash fits a name at any depth, and a folder's fits all that is in it. */
export function fitsAny(globs: string[], relativePath: string): boolean {
  const whole = globs.flatMap((written) => {
    const glob = written.replace(/\/$/, '').replace(/[()]/g, '\\$&');
    const anchored = glob.includes('/') ? glob.replace(/^\.?\//, '') : `**/${glob}`;
    return [anchored, `${anchored}/**`];
  });
  return picomatch.isMatch(relativePath, whole.filter(Boolean), { dot: true, nonegate: true });
}
