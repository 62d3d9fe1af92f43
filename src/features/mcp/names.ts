import { safeName } from '../../core/mcp-server.ts';

const MAX_NAME_CHARS = 64;

/**
 * Gives the name of each of a server's tools. It depends on no other server's tools, so it is the same whichever
 * starts first, and a name that needs no change keeps it when a rival appears.
 */
export function namer(server: string, serverNames: string[], toolNames: string[]): (tool: string) => string {
  const prefix = `mcp_${server}_`;
  const room = MAX_NAME_CHARS - prefix.length;
  const longer = serverNames.map((name) => `mcp_${name}_`).filter((its) => its !== prefix && its.startsWith(prefix));
  const uses = new Map<string, number>();
  for (const name of toolNames.map((tool) => safeName(tool, room))) uses.set(name, (uses.get(name) ?? 0) + 1);
  return (tool) => {
    const safe = safeName(tool, room);
    const hasRival = safe !== tool && (uses.get(safe) ?? 0) > 1;
    return prefix + safeName(tool, room, hasRival || longer.some((its) => (prefix + safe).startsWith(its)));
  };
}
