import { createHmac } from 'node:crypto';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { userPaths } from '../../src/system/paths.ts';
import { resolveHost } from '../../src/system/ssh/host.ts';
import { pinKey, trustOf, UnknownHostError } from '../../src/system/ssh/host-keys.ts';
import { tempFolder } from '../support/folders.ts';

function withFiles(files) {
  const home = tempFolder(Object.fromEntries(Object.entries(files).map(([name, text]) => [`.ssh/${name}`, text])));
  vi.stubEnv('HOME', home);
  vi.stubEnv('USERPROFILE', home);
  vi.stubEnv('SSH_AUTH_SOCK', '');
  onTestFinished(() => void vi.unstubAllEnvs());
  return home;
}

const CONFIG = `# Machines
Host gpu big-* !big-old
  HostName %h.example.invalid
  Port=2222 # not the usual
  IdentityFile "~/my keys/%r"

Match host gpu.* 
  Compression yes
Host *
  User ada
  Port 1
`;

test.each([
  ['as it is', CONFIG],
  ['with a BOM and CRLF', `\uFEFF${CONFIG.replaceAll('\n', '\r\n')}`],
  ['with keywords in capitals', CONFIG.replace(/^\s*\w+/gm, (word) => word.toUpperCase())],
])('a config %s', (_, config) => {
  const home = withFiles({ config });
  expect(resolveHost('gpu')).toMatchObject({
    hostname: 'gpu.example.invalid',
    port: 2222,
    user: 'ada',
    keyName: '[gpu.example.invalid]:2222',
    identityFiles: [path.join(home, 'my keys/ada')],
  });
  expect(resolveHost('bob@big-1:22')).toMatchObject({ user: 'bob', port: 22, keyName: 'big-1.example.invalid' });
  expect(resolveHost('big-old')).toMatchObject({ hostname: 'big-old', port: 1 });
});

test('an Include holds only in a section that applies, and does not end that section', () => {
  withFiles({
    config: 'Host other\nInclude never\nHost gpu\nInclude parts/*\nUser ada',
    never: 'Host gpu\nPort 1',
    'parts/a': 'Port 2\nHost other\nUser bob',
  });
  expect(resolveHost('gpu')).toMatchObject({ port: 2, user: 'ada' });
});

test('jumps are taken in order', () => {
  withFiles({ config: 'Host gpu\nProxyJump first,ada@second:2' });
  expect(resolveHost('gpu').jump).toMatchObject({ hostname: 'second', port: 2, jump: { hostname: 'first' } });
});

test.each([
  ['Host gpu\nHostName\nPort 2', 'Line 2 of'],
  ['Host gpu\nUser "ada', 'Line 2 of'],
  ['Port many', 'must be a number'],
  ['Include config', 'includes itself'],
  ['ProxyJump gate', 'leads back to itself'],
  ['ProxyCommand nc %h %p', 'does not run'],
])('%j is refused', (config, message) => {
  withFiles({ config });
  expect(() => resolveHost('gpu')).toThrow(message);
});

function verdictOf(home, key) {
  const refusal = trustOf(userPaths(home), resolveHost('gpu')).refusal(key);
  return refusal instanceof UnknownHostError ? 'new' : (/changed|revoked/.exec(refusal?.message)?.[0] ?? 'known');
}

const hashed = `|1|c2FsdA==|${createHmac('sha1', 'salt').update('gpu').digest('base64')}`;
const OWN_FILES_ONLY = 'GlobalKnownHostsFile none';

test.each([
  ['\uFEFFGPU,other\tssh-ed25519  AAAA a comment\r\n', 'known'],
  ['gpu ssh-rsa BBBB\ng* ssh-ed25519 AAAA', 'known'],
  [`${hashed} ssh-ed25519 AAAA`, 'known'],
  ['# gpu ssh-ed25519 AAAA\n[gpu]:2 ssh-ed25519 AAAA\n*,!gpu ssh-ed25519 AAAA', 'new'],
  ['@cert-authority * ssh-ed25519 AAAA', 'new'],
  ['gpu ssh-rsa BBBB', 'changed'],
  ['gpu ssh-ed25519', 'changed'],
  ['gpu ssh-ed25519 AAAA\n@revoked * ssh-ed25519 AAAA', 'revoked'],
])('by %j a key is %s', (known_hosts, verdict) => {
  expect(verdictOf(withFiles({ config: OWN_FILES_ONLY, known_hosts }), 'AAAA')).toBe(verdict);
});

test('a pin is not replaced, only removed', async () => {
  const home = withFiles({ config: OWN_FILES_ONLY });
  for (const key of ['AAAA', 'BBBB']) await pinKey(userPaths(home), resolveHost('gpu'), key);
  expect([verdictOf(home, 'AAAA'), verdictOf(home, 'BBBB')]).toEqual(['known', 'changed']);
  await pinKey(userPaths(home), resolveHost('gpu'), undefined);
  expect(verdictOf(home, 'BBBB')).toBe('new');
});
