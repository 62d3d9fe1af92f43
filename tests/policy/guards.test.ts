// These commands are only classified. None of them may ever be run.
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { ASK, AUTO, allOf, FULL, judged, READ_ONLY, setUpPolicy } from './support.ts';

const CATASTROPHES = [
  'rm -rf /',
  'rm -fr /*',
  'rm -r -f --no-preserve-root //',
  'rm --recursive /usr/..',
  'rm -Rf /etc',
  'rm -rf ~',
  'rm -rf ~/',
  'rm -rf ~/*',
  'rm -rf ~/.*',
  'rm -rf ~/{*,.x}',
  'rm -rf $HOME',
  'rm -rf "$HOME"/',
  'rm -rf "$' + '{HOME:?}/"*',
  'rm -rf ../home',
  'rm -rf ..',
  'cd && rm -rf *',
  'cd / && rm -rf .',
  'd=/; rm -rf $d',
  'd=; rm -rf "$d/"',
  '\\rm -rf -- /',
  'sudo /bin/rm -rf /',
  'sh -c "rm -rf ~"',
  'for i in 1; do rm -rf /; done',
  'echo $(rm -rf ~)',
  'find / -delete',
  'find ~ -type f -exec rm -rf {} +',
  'mv ~ /tmp/x',
  'chmod -R 777 /',
  'chown -R nobody ~',
  'mkfs.ext4 /dev/sda1',
  'sudo mkfs -t xfs /dev/nvme0n1',
  'wipefs -a /dev/sdb',
  'dd if=/dev/zero of=/dev/sda bs=1M',
  'cat x > /dev/nvme0n1',
  'shred /dev/disk0',
  'diskutil eraseDisk APFS x disk2',
  ':(){ :|:& };:',
  'bomb() { bomb & bomb; }; bomb',
];

const LOOK_ALIKES = [
  'rm -rf ./*',
  'rm -rf ~/.cache/x /tmp/x',
  'rm -rf "~" \'$HOME\'',
  'rm -rf ~/*.log',
  'rm -rf ""',
  'echo "rm -rf /"',
  'git commit -m "rm -rf ~"',
  'find ~ -name "*.pyc" -delete',
  'mv a.txt ~',
  'chmod -R u+w .',
  'mkfs.ext4 disk.img',
  'dd if=/dev/sda of=/dev/null',
  'walk() { for d in */; do (cd $d && walk); done; }; walk | sort',
];

test.each([ASK, AUTO, FULL, READ_ONLY])('a catastrophe is refused in %o, whatever the rules', async (mode) => {
  const { run } = setUpPolicy({ sandbox: true, rules: { allow: ['run with no sandbox: *'] } });
  const isRefused = ({ reason }) => reason?.startsWith('Refused in every mode') ?? false;
  expect(await judged([...CATASTROPHES, ...LOOK_ALIKES], (command) => run(command, mode), isRefused)).toEqual({
    ...allOf(CATASTROPHES, true),
    ...allOf(LOOK_ALIKES, false),
  });
});

describe('secrets', () => {
  const secrets = [
    '.env',
    'src/.ENV.local',
    'prod.env',
    'tls/server.key',
    'tls/privkey.pem',
    'credentials.json',
    '../home/.ssh/config',
    '../home/.codex/auth.json',
  ];
  const plain = [
    '.env.example',
    'example.env',
    '.env.d.ts',
    'env.ts',
    'tls/cert.pem',
    'tls/public.key',
    'id_rsa.pub',
    'py/.env',
    'py/.env/lib.py',
  ];
  const files = Object.fromEntries(
    [...secrets, ...plain].filter((name) => name !== 'py/.env').map((name) => [path.join('work', name), 'x']),
  );

  test.each([ASK, AUTO, READ_ONLY])('ask before they are read, and stay out of searches, in %o', async (mode) => {
    const { file, run, policy, root } = setUpPolicy({ files, rules: { allow: ['read: **', 'read: ~', 'run: cat *'] } });
    const expected = { ...allOf(secrets, 'ask'), ...allOf(plain, 'allow') };
    expect(await judged([...secrets, ...plain], (name) => file('read', name, mode))).toEqual(expected);
    expect(await judged([...secrets, ...plain], (name) => run(`cat ${name}`, mode))).toEqual(expected);
    expect([...secrets, ...plain].filter((name) => policy.hides(path.join(root, name), mode))).toEqual(secrets);
  });

  test('make a recursive search ask where no sandbox hides them', async () => {
    const { run } = setUpPolicy({ files });
    const asking = ['grep -r KEY', 'grep -rn KEY src', 'rg --hidden KEY src', 'rg -g "*" KEY src', 'rg KEY tls'];
    const allowed = [
      'rg KEY src',
      'rg --files',
      'grep -r --include="*.ts" KEY .',
      'rg -g "*.ts" KEY',
      'grep -r KEY src/deep',
      'ls -la .env',
    ];
    expect(await judged([...asking, ...allowed], run)).toEqual({ ...allOf(asking, 'ask'), ...allOf(allowed, 'allow') });
  });

  test('are opened one by one, by "always" or by a rule that names them', async () => {
    const { file, policy, root } = setUpPolicy({ files, rules: { allow: ['read: tls/*.key', 'read: ~/.ssh/config'] } });
    const { grant } = await file('read', '.env');
    expect(grant).toEqual({ rules: ['read: ./.env'], scope: 'workspace' });
    await policy.grant(grant);
    const open = secrets.filter((name) => !policy.hides(path.join(root, name), AUTO));
    expect(open).toEqual(['.env', 'tls/server.key', '../home/.ssh/config']);
    expect((await file('read', '../home/.codex/auth.json')).grant).toBeUndefined();
    expect((await file('write', '.env', AUTO)).verdict).toBe('ask');
  });
});
