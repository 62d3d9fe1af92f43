import { onTestFinished } from 'vitest';
import { jsonLines, setUp } from '../support/cli.ts';
import { startWindowServer } from '../support/long-task.mjs';

/** The built CLI against a server that enforces a window. `exec` gives the events, with the exit code as `code`. */
export async function inWindow({ steps, files = {} }, serverOptions, config = '') {
  const server = await startWindowServer(steps, serverOptions);
  onTestFinished(server.close);
  const homeFiles = { 'config.toml': `max_steps = 2000\n${config}` };
  const cli = await setUp({ files, homeFiles, env: { BASE_URL: server.url } });
  async function exec(task, ...flags) {
    const { code, stdout, stderr } = await cli.run(['exec', '--json', ...flags, '-'], { stdin: task });
    return Object.assign(jsonLines(stdout), { code, stderr });
  }
  return { ...cli, server, exec };
}

export const reductionsIn = (events) => events.filter(({ type }) => type === 'reduced').map(({ how }) => how);
export const stepRequests = ({ requests }) => requests.filter(({ isSummary, isRefused }) => !isSummary && !isRefused);
export const refusals = ({ requests }) => requests.filter(({ isRefused }) => isRefused).length;
