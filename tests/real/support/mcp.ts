import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { userPaths } from '../../../src/system/paths.ts';

const VERSIONS = {
  conformance: '0.1.16',
  server: '2.6.0',
  'server-everything': '2026.8.31',
  'server-filesystem': '2026.8.31',
};

/** A file of one of the protocol's own packages, which are installed once. */
export function mcpPackage(name, file = 'dist/index.js') {
  const folder = path.join(userPaths().cache, 'test-real', 'mcp', Object.values(VERSIONS).join('-'));
  const marker = path.join(folder, 'installed');
  if (!fs.existsSync(marker)) {
    const packages = Object.entries(VERSIONS).map(([its, version]) => `@modelcontextprotocol/${its}@${version}`);
    fs.mkdirSync(folder, { recursive: true });
    execFileSync('npm', ['install', '--prefix', folder, '--ignore-scripts', ...packages], { stdio: 'pipe' });
    fs.writeFileSync(marker, '');
  }
  return path.join(folder, 'node_modules', '@modelcontextprotocol', name, file);
}
