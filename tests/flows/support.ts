import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { setUp } from '../support/cli.ts';
import { GIT_ENV, repository } from '../support/repository.ts';
import { KEYS, pasted, startRepl } from '../support/terminal.ts';

export function writeScript(file, text) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, text, { mode: 0o755 });
  return file;
}

/** The REPL in `world`. Each step waits for what it brings about, below the last command. */
export async function drive(world, env = {}) {
  const tty = startRepl(world, [], { cols: 200, rows: 50, env });
  await tty.idle();
  let from = 0;
  const shown = (expected) =>
    tty.waitUntil(() => {
      const text = tty.all().slice(from);
      return typeof expected === 'string' ? text.includes(expected) : expected.test(text);
    });
  return {
    tty,
    shown,
    async run(line, expected) {
      await tty.idle();
      from = tty.all().search(/\n─+\n❯ Ask for a change/);
      tty.send(line);
      await shown(expected);
    },
    /** Answers the question `title` with `key`, and then with `text` if that choice asks for any. */
    async answer(title, key, text = undefined) {
      await tty.asked(title);
      tty.type(key);
      if (text === undefined) return;
      await tty.waitFor('enter to confirm');
      tty.type(`${text && pasted(text)}${KEYS.enter}`);
    },
    /** Searches the open list `title` for `words`, and takes the first fit. */
    async choose(title, words) {
      await tty.asked(title);
      tty.type(pasted(words));
      await tty.waitUntil(() => tty.screen().includes(`/ ${words}`));
      tty.type(KEYS.enter);
    },
  };
}

/** A workspace that is a repository, with a bare `origin` that has its `main`. */
export async function project(files, options = {}) {
  const world = await setUp({ ...options, env: { ...GIT_ENV, ...options.env } });
  const repo = repository(files, world.cwd);
  const origin = path.join(world.base, 'origin.git');
  repo.git('init', '-qb', 'main', '--bare', origin);
  repo.git('remote', 'add', 'origin', origin);
  repo.git('push', '-qu', 'origin', 'main');
  /** Somebody else pushes `changes` to `branch`. */
  function pushFromElsewhere(changes, branch = 'main') {
    const other = repository();
    other.git('pull', '-q', origin, 'main');
    other.commit(changes, 'Theirs');
    other.git('push', '-q', origin, `HEAD:refs/heads/${branch}`);
  }
  return {
    ...world,
    ...repo,
    origin,
    pushFromElsewhere,
    atOrigin: (ref) =>
      execFileSync('git', ['-C', origin, 'log', '-1', '--format=%s', ref], { encoding: 'utf8' }).trim(),
    read: (name) => fs.readFileSync(path.join(world.cwd, name), 'utf8'),
  };
}

/** All that the model read in a request. */
export const textOf = ({ body }) => body.messages.map(({ content }) => content).join('\n');
