const NOT_ELSEWHERE = 'Oxbow has no way there to keep other windows out of a picture or to hear the kill switch.';

/** Why desktop control cannot work here. */
export function missingPart(platform: string = process.platform, env = process.env): string | undefined {
  if (platform !== 'linux') {
    const name = { darwin: 'macOS', win32: 'Windows' }[platform] ?? platform;
    return `Desktop control needs Linux with X11, and this is ${name}. ${NOT_ELSEWHERE}`;
  }
  if (env.WAYLAND_DISPLAY || env.XDG_SESSION_TYPE === 'wayland')
    return `Desktop control needs X11, and this is Wayland. ${NOT_ELSEWHERE} Log in to an X11 session.`;
  return env.DISPLAY ? undefined : 'Desktop control needs an X11 display, and DISPLAY is not set.';
}
