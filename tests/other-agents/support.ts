import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { jsonLines, setUp } from '../support/cli.ts';
import { tempFolder } from '../support/folders.ts';

const AGENT = fileURLToPath(new URL('./scripted-agent.mjs', import.meta.url));

export const agentTable = (name, args, more = '') =>
  `[agents.${name}]\ncommand = ${JSON.stringify(process.execPath)}\nargs = ${JSON.stringify(args)}\n${more}\n`;

/** `setUp(options)` with the agent `other`, which plays one list of `prompts` for each prompt. */
export async function withAgent(prompts, { script = {}, config = '', homeFiles = {}, ...options } = {}) {
  const folder = tempFolder();
  fs.writeFileSync(path.join(folder, 'script.json'), JSON.stringify({ prompts, ...script }));
  fs.writeFileSync(path.join(folder, 'heard.jsonl'), '');
  const world = await setUp({
    ...options,
    homeFiles: { ...homeFiles, 'config.toml': agentTable('other', [AGENT, folder], config) },
  });
  const records = () => jsonLines(fs.readFileSync(path.join(folder, 'heard.jsonl'), 'utf8'));
  const got = (method) => records().flatMap((record) => (record.method === method ? record.params : []));
  return {
    ...world,
    got,
    heard: (key) => records().flatMap((record) => record[key] ?? []),
    prompts: () => got('session/prompt').map(({ prompt }) => prompt.map(({ text }) => text).join('\n')),
    read: (file) => fs.readFileSync(path.join(world.cwd, file), 'utf8'),
    exec: (...args) => world.run(['exec', '-m', 'other', ...args]),
  };
}

export const edit = (file, oldText, newText, more = {}) => ({
  call: { toolCallId: `edit ${file}`, kind: 'edit', content: [{ type: 'diff', path: file, oldText, newText }] },
  ask: true,
  change: { [file]: newText },
  end: {},
  ...more,
});

export const command = (line, more = {}) => ({
  call: { toolCallId: line, kind: 'execute', rawInput: { command: line } },
  ask: true,
  end: { content: [{ type: 'content', content: { type: 'text', text: '```console\nits output\n```' } }] },
  ...more,
});

export const callsIn = ({ stdout }) => jsonLines(stdout).filter(({ type }) => type === 'call_end');

export function isRunning(pid) {
  try {
    process.kill(pid, 0);
    return process.platform !== 'linux' || !/\) Z /.test(fs.readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}
