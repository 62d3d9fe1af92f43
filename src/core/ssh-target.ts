export const SSH_TARGET_FORM = 'a name from ~/.ssh/config, or [USER@]HOST[:PORT]';

const TARGET = /^(?:ssh:\/\/)?(?:(\w[\w.@\\+-]*)@)?(?:\[([\da-f:.]+)\]|(\w[\w.+-]*))(?::(\d{1,5}))?\/?$/i;

export function parseSshTarget(text: string): { user?: string; host: string; port?: number } | undefined {
  const [, user, address, host = address, port] = TARGET.exec(text) ?? [];
  if (!host || Number(port) < 1 || Number(port) > 65_535) return undefined;
  return { user, host, port: port ? Number(port) : undefined };
}

/** A server's address, told apart from the same address on another machine. */
export const viaSsh = (address: string, target: string | undefined): string =>
  target ? `${address} on ${target}` : address;
