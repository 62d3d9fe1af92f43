import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import http from 'node:http';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { tempFolder } from '../support/folders.ts';
import { rpcClient } from '../support/rpc.ts';
import { until } from '../support/until.ts';

export const git = (cwd, ...args) =>
  execFileSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...args], { cwd }).toString();

export function bareRepository() {
  const folder = path.join(tempFolder(), 'shared.git');
  git('.', 'init', '-q', '--bare', '-b', 'main', folder);
  return folder;
}

/** `routes` maps a path to `(request, response) => text`. */
export async function startSite(routes = {}) {
  const requests = [];
  const server = http.createServer(async (incoming, response) => {
    const { pathname, search } = new URL(incoming.url, 'http://site');
    const request = {
      method: incoming.method,
      pathname,
      search,
      headers: incoming.headers,
      body: await text(incoming),
    };
    requests.push(request);
    response.end(routes[pathname]?.(request, response) ?? '');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, requests };
}

/** The files of a web service. `actions` maps a name to `[access, code, more of its manifest]`. */
export function webService(name, hosts, actions, more = {}) {
  const entries = Object.entries(actions);
  const specs = entries.map(([action, [access, , rest]]) => [
    action,
    { description: `Does ${action}.`, access, ...rest },
  ]);
  const manifest = {
    name,
    description: `The ${name}.`,
    kind: 'web',
    hosts,
    actions: Object.fromEntries(specs),
    ...more,
  };
  return {
    'service.json': JSON.stringify(manifest),
    ...Object.fromEntries(entries.map(([action, [, code]]) => [`actions/${action}.js`, code])),
  };
}

export const inFolder = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([file, content]) => [`${folder}/${file}`, content]));

export const script = (code) => ({ calls: [['run_code', { code }]] });

/** A session of `oxbow serve`, with a user who answers each question by `answer`. */
export async function openSession(cli, args = [], answer = (_question) => ({ choice: 'yes' })) {
  const { child } = cli.start(['serve', '--no-scheduler', ...args], { stdin: null });
  const client = await rpcClient(child.stdout, child.stdin).initialize();
  const handle = await client.open();
  const send = ({ type, ...op }) => client.call(`session/${type}`, { handle, ...op });
  const questions = [];
  /** Gives the results of the turn's calls. */
  async function turn(...steps) {
    const ended = client.events('turn_end').length;
    cli.model.steps.push(...steps, { text: 'Done.' });
    await send({ type: 'prompt', text: 'Go on.' });
    const next = () => client.events('question')[questions.length];
    while (await until(() => next() ?? client.events('turn_end')[ended]).then(next)) {
      const { id, question } = next();
      questions.push(question);
      await send({ type: 'answer', id, answer: answer(question) });
    }
    return cli.model.results().slice(-steps.length);
  }
  return { client, send, questions, turn, run: async (code) => (await turn(script(code)))[0] };
}
