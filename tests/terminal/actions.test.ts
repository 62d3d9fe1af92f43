import { expect, test } from 'vitest';
import { parseActions } from '../../src/config/actions.ts';
import { setUp } from '../support/cli.ts';
import { KEYS, startRepl } from '../support/terminal.ts';

const ACTIONS = `quit = "touch shadowed"
status = "touch shadowed"
terminal = "touch shadowed"

[Check]
command = "test -t 1 && echo checked"
description = "Check the project"
`;

test('actions exist only once they are trusted, run in a terminal, and shadow nothing', async () => {
  const world = await setUp({ files: { '.oxbow/actions.toml': ACTIONS } });
  const refusing = startRepl(world);
  await refusing.asked('/check runs "test -t 1 && echo checked"');
  refusing.type('n');
  await refusing.idle();
  refusing.send('/check');
  await refusing.waitFor('There is no command /check');

  await world.run(['config', 'trust']);
  const tty = startRepl(world);
  for (const name of ['quit', 'status', 'terminal']) await tty.waitFor(`The action "${name}" is left out`);
  tty.type('/che');
  await tty.waitFor(/\/check +Check the project/);
  tty.type(`${KEYS.tab}`);
  tty.send('twice; exit 3');
  await tty.waitFor(/✗ exit 3\nchecked twice.*run again/s);
  tty.type('q');
  await tty.waitFor('/check ended with exit 3.');
  await tty.idle();
  tty.send('/check');
  await tty.waitFor(/✓ done\nchecked\n/);
});

test.each([
  ['test = npm test', ':1: test is not valid TOML'],
  ['\n[test]\ncmd = "x"', ':3: "test" has the key cmd. Use command and description.'],
  ['[test]\ncommand = ["npm", "test"]', ':2: "test" needs a command in quotes'],
  ['command = "x"', ':1: "command" needs a line such as [test] above it.'],
  ['"a b" = "x"', ':1: "a b" needs a name of'],
  ['a = "x"\nA = "y"', ':2: "A" is there twice'],
])('the fault in %j is named with its line', async (text, message) => {
  await expect(parseActions(text, 'actions.toml')).rejects.toThrow(`actions.toml${message}`);
});
