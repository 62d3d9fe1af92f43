import type { HookList } from './hook.ts';
import type { JsonObject } from './json.ts';

/** A folder that bundles skills, commands, agents, hooks and MCP servers. Its paths are absolute. */
export interface Plugin {
  name: string;
  folder: string;
  scope: 'project' | 'user';
  /** Where it may keep files of its own: `${CLAUDE_PLUGIN_DATA}`. */
  dataFolder: string;
  version?: string;
  description?: string;
  /** Folders of skills. */
  skills: string[];
  /** Folders of commands, or single files. */
  commands: string[];
  /** Folders of named agents, or single files. */
  agents: string[];
  /** These two hold only what is trusted. */
  hooks: HookList;
  /** As `.mcp.json` has them. */
  servers: JsonObject;
  waitsForTrust: boolean;
  /** The kinds of its parts that Oxbow has no use for. */
  unused: string[];
}

export const pluginVariables = ({ folder, dataFolder }: Plugin): Record<string, string> => ({
  CLAUDE_PLUGIN_ROOT: folder,
  CLAUDE_PLUGIN_DATA: dataFolder,
});
