import { exitWhenFlushed, fail, guardProcess } from './exit.ts';
import type { Launcher } from './program.ts';

export type Main = (launcher: Launcher) => Promise<void>;

/** The commonest start has no arguments, and so loads no parser. */
async function run(launcher: Launcher): Promise<number> {
  if (process.argv.length > 2) {
    const { runProgram, exitCodeOf } = await import('./program.ts');
    return runProgram(process.argv, launcher).catch(exitCodeOf);
  }
  await (await import('./repl-command.ts')).runRepl([], {});
  launcher.saveCodeCache('repl');
  return 0;
}

export const main: Main = (launcher) => {
  guardProcess();
  return run(launcher).then(exitWhenFlushed, fail);
};
