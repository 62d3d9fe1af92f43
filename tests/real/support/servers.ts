// Real model servers on free ports and one thread, each with a home of its own. They stop with the test.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { onTestFinished } from 'vitest';
import { userPaths } from '../../../src/system/paths.ts';
import { tempFolder, writeFiles } from '../../support/folders.ts';

const run = promisify(execFile);
const CONDA_PACKAGES = { 'llama-server': 'llama.cpp=*=cpu*', ollama: 'ollama=*=cpu*', sshd: 'openssh' };

const onPath = (name) =>
  (process.env.PATH ?? '')
    .split(path.delimiter)
    .map((folder) => path.resolve(folder, name))
    .find((file) => fs.existsSync(file));

/** The path of `llama-server`, `ollama` or `sshd`: the one on PATH, or else conda-forge's, installed once. */
export async function serverProgram(name) {
  const found = onPath(name);
  if (found) return found;
  const prefix = path.join(userPaths().cache, 'test-real', 'conda', name);
  const marker = path.join(prefix, 'installed');
  if (!fs.existsSync(marker)) {
    const micromamba = onPath('micromamba');
    if (!micromamba) throw new Error(`This test needs ${name} on PATH, or micromamba to install it from conda-forge.`);
    fs.rmSync(prefix, { recursive: true, force: true });
    await run(micromamba, ['create', '-qy', '-p', prefix, '-c', 'conda-forge', CONDA_PACKAGES[name] ?? name]);
    fs.writeFileSync(marker, '');
  }
  return path.join(prefix, 'bin', name);
}

export async function freePort() {
  const server = net.createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

async function startServer(program, args, env, readyUrl) {
  const child = spawn(program, args, { env, stdio: ['ignore', 'pipe', 'pipe'], detached: true });
  let log = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding('utf8').on('data', (text) => {
      log += text;
    });
  }
  const exited = once(child, 'exit');
  const isRunning = () => child.exitCode === null && child.signalCode === null;
  // The whole group, since both servers run their models in processes of their own.
  const stop = async () => {
    if (isRunning()) process.kill(-child.pid, 'SIGKILL');
    await exited;
  };
  onTestFinished(stop);
  while (readyUrl && !(await fetch(readyUrl).catch(() => undefined))?.ok) {
    if (!isRunning()) throw new Error(`${program} ended:\n${log}`);
    await sleep(50);
  }
  return { stop, log: () => log };
}

const environment = () => ({ PATH: process.env.PATH, HOME: tempFolder(), OMP_NUM_THREADS: '1', MKL_NUM_THREADS: '1' });

/**
 * Serves the GGUF file `model` as `id`, in one slot of 4,096 tokens; `args` win over that. Without a model it is a
 * router, which wants `--models-dir`. `url` has no `/v1`.
 */
export async function startLlamaServer({ model = undefined, args = [], waits = true } = {}) {
  const [program, port] = await Promise.all([serverProgram('llama-server'), freePort()]);
  const url = `http://127.0.0.1:${port}`;
  const own = ['--host', '127.0.0.1', '--port', port, '-t', 1, '-tb', 1, '-np', 1, '-c', 4096];
  const all = [...own, ...(model ? ['-m', model, '--alias', 'smol'] : []), ...args].map(String);
  return { url, id: 'smol', ...(await startServer(program, all, environment(), waits && `${url}/health`)) };
}

/** Starts with no model. `create(name, ggufFile, moreModelfileLines)` adds one. `url` has no `/v1`. */
export async function startOllama({ env: extra = {} } = {}) {
  const [program, port] = await Promise.all([serverProgram('ollama'), freePort()]);
  const url = `http://127.0.0.1:${port}`;
  const env = { ...environment(), OLLAMA_HOST: url, OLLAMA_NO_CLOUD: '1', ...extra };
  async function create(name, file, lines = '') {
    const folder = tempFolder();
    writeFiles(folder, { Modelfile: `FROM ${JSON.stringify(file)}\nPARAMETER num_thread 1\n${lines}\n` });
    await run(program, ['create', name, '-f', path.join(folder, 'Modelfile')], { env });
  }
  return { url, home: env.HOME, create, ...(await startServer(program, ['serve'], env, `${url}/api/tags`)) };
}

/** llama-server's arguments for a chat template with tools and thinking. A reply starts with `opening`. */
export function templateFile(opening = '') {
  const call =
    '<tool_call>\n{"name": "{{ c.function.name }}", "arguments": {{ c.function.arguments | tojson }}}\n</tool_call>';
  const source =
    '{% if tools %}<|im_start|>system\n{{ tools | tojson }}<|im_end|>\n{% endif %}' +
    "{% for m in messages %}<|im_start|>{{ m.role + '\\n' }}" +
    '{% if m.reasoning_content %}<think>\n{{ m.reasoning_content }}</think>{% endif %}' +
    `{{ m.content }}{% for c in m.tool_calls or [] %}${call}{% endfor %}<|im_end|>\n{% endfor %}` +
    `{% if add_generation_prompt %}<|im_start|>assistant\n${opening}{% endif %}`;
  return ['--chat-template-file', path.join(tempFolder({ 't.jinja': source }), 't.jinja')];
}
