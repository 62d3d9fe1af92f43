import { Command, Option } from 'commander';
import { UsageError } from '../core/errors.ts';
import { EFFORTS } from '../core/model.ts';
import { PERMISSION_MODES } from '../core/permission.ts';
import type { Options } from './options.ts';

export interface Launcher {
  /** Stores the code compiled so far, for faster starts. `use` names what it was compiled for. */
  saveCodeCache(use: string): void;
}

const EXAMPLES = `
Examples:
  oxbow                          start in this folder
  oxbow -c                       go on with the latest session
  oxbow -m local                 use a model on this computer, with no account
  npm test 2>&1 | oxbow exec "why does this fail?"`;

const isConnecting = (options: object): boolean => 'connect' in options || 'via' in options;

/** Adds `name`, and returns the function that adds an action of it. `list` is the default one. */
function addGroup(
  program: Command,
  name: string,
  about: string,
  run: (action: Command) => Promise<void>,
): (usage: string, description: string) => Command {
  const group = program.command(name).description(about);
  return (usage, description) =>
    group
      .command(usage, { isDefault: usage === 'list' })
      .description(description)
      .action(function () {
        return run(this);
      });
}

function addSessionCommands(program: Command): void {
  const add = addGroup(program, 'sessions', 'list, show, remove, export and import sessions', async (action) => {
    const { runSessions } = await import('./sessions-command.ts');
    await runSessions(action.name(), action.args, action.optsWithGlobals());
  });
  const all = ['--all', 'of every folder, not just this one'] as const;
  add('list', 'list this folder’s sessions, newest first').option(...all);
  add('show [ID]', 'print a session (by default the latest)');
  add('rm [ID...]', 'delete sessions')
    .option('--older-than <DAYS>', 'all that were last used longer ago')
    .option(...all);
  add('export [ID]', 'write a session as one JSON document, or as Markdown')
    .addOption(new Option('--format <FORMAT>').choices(['json', 'md']))
    .option('-o, --output <FILE>', 'a new file, in place of standard output');
  add('import [FILE]', 'add an exported session to this folder');
}

/** `oxbow sesions list` is no prompt. */
async function refuseMistypedCommand(words: string[], program: Command): Promise<void> {
  const [first = ''] = words;
  if (words.length > 3 || !/^[a-z]{4,}$/.test(first)) return;
  const { default: leven } = await import('leven');
  const near = program.commands.find((command) => leven(first, command.name()) === 1);
  if (near) throw new UsageError(`Did you mean oxbow ${near.name()}? If this is a prompt, give it in full, in quotes.`);
}

function addWorktreeCommands(program: Command, exit: (code: number) => void): void {
  const add = addGroup(program, 'worktree', 'list, hand back and remove worktrees', async (action) => {
    const { runWorktree } = await import('./worktree-command.ts');
    exit(await runWorktree(action.name(), action.args[0], action.optsWithGlobals()));
  });
  add('list', 'list this repository’s worktrees, and what each holds');
  add('back [NAME]', 'hand a worktree’s work back to your checkout');
  add('update [NAME]', 'bring your checkout’s work into a worktree, with conflicts marked there');
  add('remove [NAME]', 'remove one whose work is handed back').option('--keep-work', 'or put the rest on its branch');
}

function addHomeCommands(program: Command, exit: (code: number) => void): void {
  const add = addGroup(
    program,
    'home',
    'move identity, memories, skills and history to another machine',
    async (action) => {
      exit(await (await import('./home-command.ts')).runHome(action.name(), action.args, action.optsWithGlobals()));
    },
  );
  add('list', 'show what the home holds, and where');
  const move = (usage: string, description: string): Command =>
    add(usage, description)
      .option('--dry-run', 'only show what would change')
      .option('--overwrite', 'replace what differs, and keep a copy of it');
  move('export <DIR>', 'copy it to one folder, without credentials');
  move('import <DIR>', 'add an exported home to this one').option(
    '--map <OLD=NEW>',
    'where a folder of the other machine is here',
    (pair: string, earlier: string[] = []) => [...earlier, pair],
  );
  add('link [OLD]', 'give this folder the sessions and memories of a project that was at OLD');
  add('enable <NAME>', 'review imported hooks, servers or automations').option('-y, --yes', 'and put them to use');
}

function addModelCommands(program: Command, exit: (code: number) => void): void {
  program
    .command('device')
    .description('show this machine, and the local model, window and threads that suit it')
    .action(async () => (await import('./device-command.ts')).runDevice(program.opts()));
  const add = addGroup(program, 'models', 'find, download, remove and serve local models', async (action) => {
    const { runModels } = await import('./models-command.ts');
    exit(await runModels(action.name(), action.args, action.optsWithGlobals()));
  });
  add('list', 'list the downloaded models, and the server')
    .allowExcessArguments()
    .addOption(new Option('--relay').hideHelp())
    .parent?.option('--host <NAME>', 'do it on another machine, over SSH');
  add('search <WORDS...>', 'search Hugging Face for GGUF models, or show those of OWNER/REPO');
  add('pull [MODEL]', 'download a model (by default the one that suits this machine)');
  add('rm <MODEL...>', 'delete downloaded models');
  add('serve [MODEL]', 'keep a model running in llama-server').option('--port <PORT>', 'in place of 9931');
  add('stop', 'stop that server');
  const addSsh = addGroup(program, 'ssh', 'log in to, or forget, a machine that has models', async (action) => {
    const { runSsh } = await import('./ssh-command.ts');
    exit(await runSsh(action.name(), action.args[0] ?? '', action.optsWithGlobals()));
  });
  addSsh('login <HOST>', 'confirm its key, and store its password if it wants one')
    .option('--fingerprint <SHA256>', 'trust a new host only if it has this key')
    .option('--password-stdin', 'read the password from standard input');
  addSsh('forget <HOST>', 'remove its pinned key and its stored password');
}

/** Parses `argv` and runs its command. Returns the exit code. */
export async function runProgram(argv: string[], launcher: Launcher): Promise<number> {
  let exitCode = 0;
  async function exec(words: string[], options: Options): Promise<void> {
    const { runExec } = await import('./exec-command.ts');
    exitCode = await runExec(words, options);
    launcher.saveCodeCache(exitCode === 0 ? 'exec' : 'failure');
  }

  const program = new Command('oxbow')
    .description('A coding assistant for the terminal.')
    .version(VERSION, '-v, --version')
    .exitOverride()
    .configureHelp({ showGlobalOptions: true })
    .showHelpAfterError('(oxbow --help shows the usage)')
    .argument('[PROMPT...]', 'the first message')
    .option('-m, --model <MODEL>', 'a name from the config, provider:id, a .gguf file, an hf: URI, or "local"')
    .option('-C, --cwd <DIR>', 'work in this folder')
    .addOption(new Option('-c, --continue', 'go on with this folder’s latest session').conflicts('resume'))
    .option('-r, --resume [ID]', 'go on with a session, or pick one')
    .option('--plan', 'start in plan mode')
    .addOption(new Option('--permission-mode <MODE>', 'what asks first').choices(PERMISSION_MODES))
    .addOption(new Option('--effort <LEVEL>', 'how hard the model thinks').choices(EFFORTS))
    .option('--base-url <URL>', 'the server that has the model')
    .option('--profile <NAME>', 'a profile from the config')
    .option('--home <DIR>', 'keep all of Oxbow’s files in this folder')
    .option('--trust', 'trust the workspace’s settings for this run')
    .option('-w, --worktree [NAME]', 'work in a git worktree: a new one, or the one of this name')
    .option('--connect [HOST]', 'attach to oxbow serve --listen: a socket, or ssh://MACHINE')
    .option('--via <COMMAND>', 'attach through a command that runs oxbow serve --relay')
    .option('-p, --print', 'the same as exec')
    .option('--json', 'print JSON: the events of exec, or a report')
    .addHelpText('after', EXAMPLES)
    .hook('preAction', (root, action) => {
      if (isConnecting(root.opts()) && (action !== root || root.opts().print))
        throw new UsageError('--connect and --via attach a REPL. For other commands, run Oxbow beside the host.');
    })
    .action(async (words: string[], options: Options & { print?: boolean }) => {
      if (options.print) return exec(words, options);
      await refuseMistypedCommand(words, program);
      if (isConnecting(options)) {
        await (await import('./connect-command.ts')).runConnected(words.join(' '), options);
        return launcher.saveCodeCache('connect');
      }
      const { runRepl } = await import('./repl-command.ts');
      await runRepl(words, options);
      launcher.saveCodeCache('repl');
    });

  program
    .command('exec [TASK...]')
    .description('run one task without questions, and print the answer; - reads the task from standard input')
    .action((words: string[]) => exec(words, program.opts()));
  program
    .command('serve')
    .description('run sessions for another program, over JSON-RPC on standard input and output')
    .option('--listen [SOCKET]', 'be a host on a socket, for oxbow --connect')
    .option('--no-scheduler', 'run no automations')
    .addOption(new Option('--relay [SOCKET]', 'lead to a host that listens, as over SSH').conflicts('listen'))
    .action(async function () {
      const { relay, home } = this.optsWithGlobals();
      if (relay) await (await import('./relay-command.ts')).runRelay(relay, home);
      else exitCode = await (await import('./serve-command.ts')).runServe(this.optsWithGlobals());
      launcher.saveCodeCache(relay ? 'relay' : 'serve');
    });
  program
    .command('acp')
    .description('be the agent of an editor such as Zed, by the Agent Client Protocol')
    .option('--set-up', 'open the REPL instead, to choose a model')
    .action(async function () {
      const saveCodeCache = (): void => launcher.saveCodeCache('acp');
      await (await import('./acp-command.ts')).runAcp(this.optsWithGlobals(), saveCodeCache);
      saveCodeCache();
    });
  addSessionCommands(program);
  const addMcp = addGroup(program, 'mcp', 'add, list, remove and sign in to MCP servers', async (action) =>
    (await import('./mcp-command.ts')).runMcp(action.name(), action.args, action.optsWithGlobals()),
  );
  if (argv.includes('mcp')) (await import('./mcp-options.ts')).addMcpActions(addMcp);
  const addSchedule = addGroup(
    program,
    'schedule',
    'add, list, remove and run prompts on a schedule',
    async (action) => {
      exitCode = await (await import('./schedule-command.ts')).runSchedule(
        action.name(),
        action.args,
        action.optsWithGlobals(),
      );
    },
  );
  if (argv.includes('schedule')) (await import('./schedule-options.ts')).addScheduleActions(addSchedule);
  const addService = addGroup(program, 'services', 'list, add, update and publish services', async (action) => {
    const { runServices } = await import('./services-command.ts');
    exitCode = await runServices(action.name(), action.args, action.optsWithGlobals());
  });
  if (argv.includes('services')) (await import('./services-options.ts')).addServiceActions(addService);
  addWorktreeCommands(program, (code) => {
    exitCode = code;
  });
  addHomeCommands(program, (code) => {
    exitCode = code;
  });
  addModelCommands(program, (code) => {
    exitCode = code;
  });
  program
    .command('config [ARGS...]')
    .usage('[get KEY | set KEY VALUE | unset KEY | path | trust | untrust]')
    .description('show each setting and where it came from, or change one')
    .action(async (args: string[]) => {
      const [{ runConfig }, { locate }] = await Promise.all([import('./config-command.ts'), import('./options.ts')]);
      const options = program.opts<Options>();
      await runConfig({ ...locate(options), args, json: options.json ?? false });
    });
  program
    .command('undo')
    .description('take back what this folder’s last turn did to files')
    .option('--redo', 'reverse the last undo instead')
    .option('--dry-run', 'only show what would change')
    .option('-y, --yes', 'do not ask')
    .option('--overwrite', 'with --yes: also restore files that have changed since')
    .action(async function () {
      exitCode = await (await import('./undo-command.ts')).runUndo(this.optsWithGlobals());
    });
  program
    .command('login [PROVIDER]')
    .description('store a provider’s API key, from a hidden prompt or standard input, or sign in with ChatGPT')
    .addOption(new Option('--list', 'show where each provider’s key comes from').conflicts('remove'))
    .option('--remove', 'remove a stored key, or sign out')
    .option('--device-code', 'sign in with a code, where there is no browser')
    // commander's own errors would print a key that was given as an argument.
    .allowExcessArguments()
    .allowUnknownOption()
    .action(async function () {
      exitCode = await (await import('./login-command.ts')).runLogin(this.args, this.optsWithGlobals());
    });
  program
    .command('transcribe <FILE>')
    .description('print what is said in a WAV file; here -m names a Whisper model, from tiny to large')
    .option('--language <LANGUAGE>', 'a code such as de, or auto')
    .action(async function (file: string) {
      exitCode = await (await import('./transcribe-command.ts')).runTranscribe(file, this.optsWithGlobals());
      launcher.saveCodeCache('transcribe');
    });
  program
    .command('doctor')
    .description('check the install and each model in use, and say how to mend what is wrong')
    .option('--quick', 'generate nothing')
    .action(async function () {
      const { runDoctor } = await import('./doctor-command.ts');
      exitCode = await runDoctor(this.optsWithGlobals());
    });

  await program.parseAsync(argv);
  const [command = ''] = program.args;
  if (
    ['sessions', 'config', 'device', 'models', 'undo', 'doctor', 'mcp', 'services', 'schedule', 'worktree'].includes(
      command,
    )
  )
    launcher.saveCodeCache(command);
  return exitCode;
}
