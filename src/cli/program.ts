import { Command, CommanderError, Option } from 'commander';
import { UsageError } from '../core/errors.ts';
import { EFFORTS } from '../core/model.ts';
import { PERMISSION_MODES } from '../core/permission.ts';
import { EXIT } from './exit.ts';
import { commandMeant, withOurFlag } from './habits.ts';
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

/** Parses `argv` and runs its command. Returns the exit code. */
export async function runProgram(argv: string[], launcher: Launcher): Promise<number> {
  let exitCode = 0;
  function end(use: string, code = 0): void {
    exitCode = code;
    launcher.saveCodeCache(code === 0 ? use : `${use}-failure`);
  }
  async function exec(words: string[], options: Options): Promise<void> {
    end('exec', await (await import('./exec-command.ts')).runExec(words, options));
  }

  const program = new Command('oxbow')
    .description('A coding assistant for the terminal.')
    .version(VERSION, '-v, --version')
    .exitOverride()
    .configureOutput({ outputError: (text, write) => write(withOurFlag(text)) })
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
      const meant = await commandMeant(
        words,
        program.commands.map((command) => command.name()),
      );
      if (meant) throw new UsageError(`Did you mean oxbow ${meant}? If this is a prompt, give it in full, in quotes.`);
      if (isConnecting(options)) {
        await (await import('./serve/connect-command.ts')).runConnected(words.join(' '), options);
        return end('connect');
      }
      await (await import('./repl-command.ts')).runRepl(words, options);
      end('repl');
    });
  program
    .command('exec [TASK...]')
    .description('run one task without questions, and print the answer; - reads the task from standard input')
    .action((words: string[]) => exec(words, program.opts()));

  const first = argv[2] ?? '';
  if (first !== 'exec') (await import('./subcommands.ts')).addSubcommands(program, first, end);
  await program.parseAsync(argv);
  return exitCode;
}

/** Commander throws once it has printed the help, the version or a mistake. Other errors are thrown on. */
export function exitCodeOf(error: unknown): number {
  if (!(error instanceof CommanderError)) throw error;
  return error.exitCode === 0 ? 0 : EXIT.usage;
}
