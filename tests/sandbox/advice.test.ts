import path from 'node:path';
import { expect, test } from 'vitest';
import { adviceFor } from '../../src/features/shell/sandbox-advice.ts';
import { tempFolder } from '../support/folders.ts';

/** `BASE` in the output stands for the folder above the workspace, which is read-only. */
function advise(output, { command = 'make', code = 1, access = {}, isReadOnly = false, setAside = [] } = {}) {
  const base = tempFolder({ 'app/.env': '', 'app/.git/HEAD': '', 'keys/a': '' });
  const root = path.join(base, 'app');
  function barrierAt(file) {
    if (/\.env$|keys/.test(file)) return 'hidden';
    return file.startsWith(root) && !file.includes('.git') ? undefined : 'read-only';
  }
  return adviceFor({
    command,
    output: output.replaceAll('BASE', base),
    root,
    confinement: { access, isReadOnly },
    group: { exit: () => ({ code, signal: null }), barrierAt },
    setAside: setAside.map((name) => path.join(root, name)),
  })?.replaceAll(base, 'BASE');
}

test.each([
  ['getaddrinfo EAI_AGAIN registry.example', 'network'],
  ['curl: (6) Could not resolve host: a.example', 'network'],
  ["fatal: Unable to create 'BASE/app/.git/index.lock': Read-only file system", 'git'],
  ['error: could not lock config file .git/config: Read-only file system', 'no sandbox'],
  ["EROFS: read-only file system, mkdir 'BASE/new/deep/er'", 'write BASE/new'],
  ['error: failed to open: BASE/out.bin\n\nCaused by:\n  Read-only file system (os error 30)', 'write BASE/out.bin'],
  ["PermissionError: [Errno 13] Permission denied: '.env'", 'read .env'],
  ['connect ECONNREFUSED BASE/keys/a', 'read BASE/keys/a'],
  ['npm error code E401', 'read ~/.npmrc'],
  ['sudo: The "no new privileges" flag is set', 'no sandbox'],
])('%j needs %s', (output, need) => {
  expect(advise(output)).toContain(`\`# needs: ${need}\``);
});

test.each([
  ['AssertionError: 2 !== 3', {}],
  ['cat: src/a.ts: No such file or directory', {}],
  ['cat: BASE/keys/missing: No such file or directory', {}],
  ['log.txt: ENOTFOUND', { code: 0 }],
  ['ENOTFOUND', { access: { network: true } }],
  ['connect ECONNREFUSED 127.0.0.1:5432', { access: { ports: [5432] } }],
])("%j with %j is not the sandbox's doing", (output, attempt) => {
  expect(advise(output, attempt)).toBeUndefined();
});

test('a failure is seen behind `tail`, in long output, and from a silent curl', () => {
  expect(advise('ENOTFOUND', { command: 'make | tail', code: 0 })).toContain('# needs: network');
  expect(advise(`${'x/'.repeat(500_000)}\nENOTFOUND`)).toContain('# needs: network');
  expect(advise('', { command: 'curl -s a.example', code: 6 })).toContain('# needs: network');
});

test('what the command already asked for is kept', () => {
  expect(advise('ENOTFOUND', { command: '# needs: git\nmake' })).toContain('`# needs: git, network`');
});

test('a read-only mode offers no way to write', () => {
  expect(advise('ENOTFOUND', { isReadOnly: true })).toMatch(/in this mode commands can only read\.$/);
});

test('a file that was moved away is named, even after a success', () => {
  expect(advise('', { code: 0, setAside: ['.vscode'] })).toMatch(/took away \.vscode.*`# needs: write \.vscode`/);
});
