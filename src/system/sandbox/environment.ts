import type { Access } from '../../core/permission.ts';

const SECRET_NAME =
  /(?:^|_)(?:\w*TOKEN|SECRETS?|\w*PASSWORD|PASSWD|PASSPHRASE|PASS|(?:API|ACCESS|PRIVATE|SECRET)_?KEY|CREDENTIALS?)(?:_|$)|_(?:KEY|PAT|AUTH|PWD|DSN|COOKIE)$|^(?:OP|BW)_SESSION/i;
const SECRET_VALUE = /:\/\/[^/\s:@]*:[^/\s@]+@|-----BEGIN [A-Z ]*PRIVATE KEY/;
/** They lead to the user's agents, desktop and terminal, none of which can be reached. */
const SOCKET_NAME = /^(?:SSH_AUTH_SOCK|DBUS_SESSION_BUS_ADDRESS|(?:WAYLAND_)?DISPLAY|XAUTHORITY|TMUX|STY)$/;
/** Their addresses may hold a password, without which nothing can be downloaded. */
const ROUTE_NAME = /PROXY$|REGISTRY|INDEX/i;

/** `env` without what looks secret. A socket's variable stays if the socket is revealed. */
export function withoutSecrets(env: Record<string, string>, passEnv: string[], access: Access): Record<string, string> {
  function isKept([name, value]: [string, string]): boolean {
    if (passEnv.includes(name)) return true;
    if (SOCKET_NAME.test(name)) return access.reveal?.some((file) => value.includes(file)) ?? false;
    if (SECRET_NAME.test(name)) return false;
    return !SECRET_VALUE.test(value) || (Boolean(access.network) && ROUTE_NAME.test(name));
  }
  return Object.fromEntries(Object.entries(env).filter(isKept));
}

/** The settings of an `.npmrc` without its logins. */
export function npmSettings(text: string, access: Access): string {
  const isKept = (line: string): boolean =>
    /^\s*[\w@][\w@:.[\]-]*\s*=/.test(line) &&
    !/^[^=]*(?:auth|password|token|key|otp)/i.test(line) &&
    (Boolean(access.network) || !SECRET_VALUE.test(line));
  return text.split('\n').filter(isKept).join('\n');
}
