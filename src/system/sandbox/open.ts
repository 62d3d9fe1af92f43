import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { messageOf } from '../../core/errors.ts';
import { oneLine } from '../../core/text.ts';
import { NoSandbox, type Sandbox, type SandboxOptions } from './contract.ts';
import { Bubblewrap } from './linux/bubblewrap.ts';
import { wayPastBlock } from './linux/programs.ts';
import { Seatbelt } from './seatbelt.ts';

const PROBE_LIMIT_MS = 15_000;

/** Throws unless an allowed write works and a forbidden one fails, as seen from outside. */
async function probe(sandbox: Sandbox): Promise<void> {
  const outer = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'oxbow-probe-')));
  const inner = path.join(outer, 'inner');
  try {
    fs.mkdirSync(inner);
    const patterns = { hiddenPatterns: [], readOnlyPatterns: [], revealedPatterns: [] };
    const confinement = { folders: [inner], isReadOnly: false, ...patterns, readable: [outer], access: {} };
    const script = '(: > ../forbidden) 2>/dev/null; : > allowed';
    let output = '';
    const launch = { file: '/bin/sh', args: () => ['-c', script], cwd: inner, env: {} };
    const group = await sandbox.start(launch, confinement, (bytes) => {
      output += bytes;
    });
    const timer = setTimeout(() => void group.stop(), PROBE_LIMIT_MS);
    await Promise.race([group.exited, group.ended]);
    clearTimeout(timer);
    if (fs.existsSync(path.join(outer, 'forbidden'))) throw new NoSandbox(`${sandbox.name} allowed a forbidden write`);
    if (!fs.existsSync(path.join(inner, 'allowed'))) throw new Error(output || 'it ran no command');
  } finally {
    fs.rmSync(outer, { recursive: true, force: true });
  }
}

function create(options: SandboxOptions): Sandbox {
  if (process.platform === 'linux') return new Bubblewrap(options);
  if (process.platform === 'darwin') return new Seatbelt(options);
  const wayOut = process.platform === 'win32' ? 'Run Oxbow in WSL 2 to have one.' : undefined;
  throw new NoSandbox('Oxbow has none for this system', wayOut);
}

/** A sandbox that was seen to hold, or the reason that there is none. */
export async function openSandbox(options: SandboxOptions): Promise<Sandbox | NoSandbox> {
  let sandbox: Sandbox | undefined;
  try {
    sandbox = create(options);
    await probe(sandbox);
    return sandbox;
  } catch (error) {
    sandbox?.dispose();
    if (error instanceof NoSandbox) return error;
    const said = oneLine(messageOf(error), 200);
    if (error instanceof Error && 'path' in error) return new NoSandbox(said, 'Make that folder writable.');
    const wayOut = process.platform === 'linux' ? wayPastBlock(said) : 'Start Oxbow outside any other sandbox.';
    return new NoSandbox(`${sandbox?.name} is blocked (${said})`, wayOut);
  }
}
