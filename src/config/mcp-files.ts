// Where MCP servers are named. Each file has the format of `.mcp.json`.
import path from 'node:path';
import { attempt } from '../core/errors.ts';
import { isJsonObject, parseJson } from '../core/json.ts';
import { type Paths, workspaceKey } from '../system/paths.ts';
import { projectRoot } from '../system/worktree-origin.ts';

export const WORKSPACE_MCP = '.mcp.json';

/** Weakest first. */
export const MCP_SCOPES = ['user', 'project', 'local'] as const;
export type McpScope = (typeof MCP_SCOPES)[number];

export function mcpFile({ paths, root }: { paths: Paths; root: string }, scope: McpScope): string {
  if (scope === 'project') return path.join(root, WORKSPACE_MCP);
  return path.join(
    scope === 'user' ? paths.config : path.join(paths.data, 'workspaces', workspaceKey(projectRoot({ paths, root }))),
    'mcp.json',
  );
}

export const mcpOffer = {
  names: (): string[] => [WORKSPACE_MCP],
  // A change of layout alone does not ask again.
  usedPart(text: string): string {
    const json = parseJson(text);
    const used = (isJsonObject(json) && attempt(() => JSON.stringify(json))) || text;
    return /^\s*(\{("\w+":\{\})?\})?$/.test(used) ? '' : used;
  },
  describe: async (content: string, name: string): Promise<string[]> =>
    (await import('./mcp-entries.ts')).describeMcpFile(content, name),
};
