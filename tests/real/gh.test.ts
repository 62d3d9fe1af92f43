// The real gh, against a stand-in for GitHub. gh sends all its HTTP to the socket that its settings name.
import { once } from 'node:events';
import http from 'node:http';
import path from 'node:path';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { drive, project, textOf } from '../flows/support.ts';
import { tempFolder, writeFiles } from '../support/folders.ts';
import { needProgram } from './support/programs.ts';

const URL = 'http://github.localhost/acme/shop/pull/7';
const page = (nodes, endCursor = '') => ({ pageInfo: { hasNextPage: endCursor !== '', endCursor }, nodes });
const remark = (login, body, rest = {}) => ({ author: { login }, body, ...rest });
const thread = (file, body) => ({ path: file, line: 1, isResolved: false, comments: { nodes: [remark('ada', body)] } });
const REPOSITORY = {
  id: 'R_1',
  name: 'shop',
  owner: { login: 'acme' },
  nameWithOwner: 'acme/shop',
  defaultBranchRef: { name: 'main' },
  viewerPermission: 'WRITE',
};
const CHECKS = [
  { __typename: 'CheckRun', name: 'lint', status: 'COMPLETED', conclusion: 'FAILURE', detailsUrl: `${URL}/checks` },
  { __typename: 'CheckRun', name: 'tests', status: 'IN_PROGRESS', conclusion: null },
  { __typename: 'StatusContext', context: 'build', state: 'SUCCESS' },
];
const PULL_REQUEST = {
  ...remark('me', 'Louder now.'),
  id: 'PR_7',
  number: 7,
  title: 'Shout',
  url: URL,
  state: 'OPEN',
  isDraft: true,
  baseRefName: 'main',
  headRefName: 'topic',
  headRepositoryOwner: { login: 'acme' },
  comments: page([remark('bob', 'Nice.'), remark('spam', 'Buy this.', { isMinimized: true })]),
  reviews: page([remark('ada', 'Too loud.', { state: 'CHANGES_REQUESTED' })]),
  statusCheckRollup: { nodes: [{ commit: { statusCheckRollup: { contexts: page(CHECKS) } } }] },
};

async function startHub(folder) {
  const created = [];
  function dataFor({ query, variables = {} }) {
    if (query.includes('createPullRequest')) {
      created.push(variables.input);
      return { createPullRequest: { pullRequest: { id: 'PR_7', url: URL } } };
    }
    if (query.includes('reviewThreads')) {
      expect(variables).toMatchObject({ owner: 'acme', name: 'shop', number: 7 });
      const reviewThreads = variables.endCursor
        ? page([thread('b.txt', 'And here?')])
        : page([thread('a.txt', 'Why?')], 'next');
      return { repository: { pullRequest: { reviewThreads } } };
    }
    if (query.includes('pullRequests(')) return { repository: { pullRequests: page(created.map(() => PULL_REQUEST)) } };
    if (query.includes('pullRequest(')) return { repository: { pullRequest: PULL_REQUEST } };
    return query.includes('repository(') ? { repository: REPOSITORY } : {};
  }
  const server = http.createServer(async (request, response) => {
    if (request.url !== '/graphql') return void response.writeHead(404).end();
    const data = dataFor(await json(request));
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify({ data }));
  });
  const socket = path.join(folder, 'hub.sock');
  await once(server.listen(socket), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  writeFiles(folder, { 'config.yml': `version: "1"\nhttp_unix_socket: ${socket}\ntelemetry: disabled\n` });
  return created;
}

test('gh takes the flags and gives the fields that /pr relies on', async () => {
  await needProgram('gh');
  const folder = tempFolder();
  const created = await startHub(folder);
  const { git, commit, model, ...world } = await project(
    { 'a.txt': 'one\n' },
    { steps: [{ text: '--web "Shout"\n\nLouder now. ✓' }, { text: 'On it.' }] },
  );
  // gh wants a remote on a host that it knows. Git never uses this one.
  git('remote', 'add', 'hub', 'http://github.localhost/acme/unused.git');
  git('config', 'remote.pushDefault', 'origin');
  git('switch', '-qc', 'topic');
  commit({ 'a.txt': 'ONE\n' }, 'Shout');
  const env = {
    GH_CONFIG_DIR: folder,
    GH_HOST: 'github.localhost',
    GH_TOKEN: 'made-up',
    CLICOLOR_FORCE: '1',
    GH_FORCE_TTY: '80',
  };
  const { run, answer, shown } = await drive(world, env);

  await run('/pr', 'Open a pull request from topic into acme/shop main');
  await answer('Open a pull request', 'd');
  await shown(`Opened ${URL}`);
  expect(created).toMatchObject([
    { title: '--web "Shout"', body: 'Louder now. ✓', baseRefName: 'main', headRefName: 'topic', draft: true },
  ]);

  await run('/pr', /has a pull request already[\s\S]*marked as untrusted/);
  await run('Address these', 'On it.');
  const told = textOf(model.requests[1]);
  expect(told).toContain(`✗ failure lint ${URL}/checks\n! in progress tests\n✓ passed 1 check`);
  expect(told).toMatch(/a\.txt:1\nada: Why\?[\s\S]*b\.txt:1\nada: And here\?[\s\S]*Too loud\.[\s\S]*bob\nNice\./);
  expect(told).not.toContain('Buy this.');
});
