import { spawnSync } from 'node:child_process';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import { shellFeature } from '../../src/features/shell/index.ts';
import { tempFolder } from '../support/folders.ts';
import { toolCaller } from '../support/tool.ts';

export function setUpShell({ root = tempFolder(), ...options } = {}) {
  const outputDir = path.join(tempFolder(), 'output');
  const defaults = { root, outputDir, timeoutS: 300, passEnv: [], secretEnvNames: [] };
  const caller = toolCaller(() => shellFeature({ ...defaults, ...options }));
  onTestFinished(() => caller.feature.dispose());
  const bash = (command, input = {}, context = {}) => caller.call('bash', { command, ...input }, context);
  return { ...caller, root, outputDir, bash };
}

/** A zombie does not count: a container may have nobody to reap it. */
export function isRunning(pid) {
  return /^[^Z]/.test(spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' }).stdout.trim());
}

export const pidsIn = (text) => [...text.matchAll(/pid=(\d+)/g)].map((match) => Number(match[1]));
export const savedFile = (outputDir, { stored }) => path.join(outputDir, stored[0].name);
