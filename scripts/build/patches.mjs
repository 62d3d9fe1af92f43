// Build-time patches to dependencies. Each buys a measured gain; docs/architecture.md lists them.
import { acpPatches } from './acp-patches.mjs';
import { highlightPatches } from './highlight-patches.mjs';
import { mcpPatches } from './mcp-patches.mjs';
import { repairPatches } from './repair-patches.mjs';
import { scriptPatches } from './script-patches.mjs';
import { sdkPatches } from './sdk-patches.mjs';
import { searchPatches } from './search-patches.mjs';
import { shellPatches } from './shell-patches.mjs';
import { terminalPatches } from './terminal-patches.mjs';

export const patches = [
  ...terminalPatches,
  ...sdkPatches,
  ...searchPatches,
  ...highlightPatches,
  ...mcpPatches,
  ...acpPatches,
  ...scriptPatches,
  ...repairPatches,
  ...shellPatches,
];
