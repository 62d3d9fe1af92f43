/** A folder that bundles skills, commands, hooks and MCP servers. Its paths are absolute. */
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
}
