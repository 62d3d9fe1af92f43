import { defaultModel } from '../config/models.ts';
import { UsageError } from '../core/errors.ts';
import { OWN_COMMANDS } from '../frontends/tui/own-commands.ts';
import { wantsPlainLines } from '../frontends/tui/plain/wanted.ts';
import { HELP, QUIT } from '../frontends/tui/repl.ts';
import { runTui } from '../frontends/tui/run.tsx';
import { PromptHistoryFile } from '../history/prompt-history.ts';
import { contextCommands } from './commands/context.ts';
import { doctorCommand } from './commands/doctor.ts';
import { extensionCommands } from './commands/extensions.ts';
import { gitFlowCommands } from './commands/git-flows.ts';
import { modelCommand, setUpModel } from './commands/model.ts';
import { modelStateCommands } from './commands/model-state.ts';
import { titleAfterTurn } from './commands/naming.ts';
import { permissionCommands } from './commands/permissions.ts';
import { pickSession, sessionCommands } from './commands/sessions.ts';
import { settingsCommand } from './commands/settings.ts';
import { undoCommands } from './commands/undo.ts';
import { settleTrust, workspaceCommands } from './commands/workspace.ts';
import { fail, onNextInterrupt } from './exit.ts';
import { loginCommands } from './login-slash-commands.ts';
import { locate, type Options, sessionToResume } from './options.ts';
import { loadPlace, workspaceFile } from './place.ts';
import { serviceLoaders } from './services.ts';
import { Workbench } from './workbench.ts';

export async function runRepl(prompt: string, options: Options): Promise<void> {
  if (options.json) throw new UsageError('--json goes with exec or another subcommand, not with the REPL.');
  if (!process.stdin.isTTY || !process.stdout.isTTY) {
    throw new UsageError('The REPL needs a terminal. For pipes and scripts, use: oxbow exec "TASK"');
  }
  const place = await loadPlace(locate(options));
  const resumed = sessionToResume(place, options);
  // A wrong -m is reported before the screen is taken, unless the workspace's own settings may yet define it.
  if (place.settings.untrusted.length === 0) defaultModel(place.settings);

  const bench = new Workbench({
    place,
    isInteractive: true,
    commands: (own) => [
      modelCommand(own),
      ...modelStateCommands(own),
      ...sessionCommands(own),
      ...undoCommands(own),
      ...contextCommands(own),
      ...permissionCommands(own),
      ...workspaceCommands(own),
      ...gitFlowCommands(own),
      ...extensionCommands(own),
      ...loginCommands(own),
      settingsCommand(own),
      doctorCommand(own),
    ],
    clientCommands: [HELP, QUIT, ...OWN_COMMANDS],
    services: serviceLoaders,
    setUpModel,
    afterTurn: titleAfterTurn,
  });
  process.on('exit', () => bench.dispose());
  async function open(): Promise<void> {
    await settleTrust(bench);
    bench.open(options.resume === true ? await pickSession(bench) : resumed);
    if (options.plan) bench.conversation.setMode({ plan: true });
    for (const warning of bench.place.settings.warnings) bench.notify('warning', warning);
  }
  bench.enqueue(() => open().catch(fail));
  if (prompt) bench.send({ type: 'prompt', text: prompt, typed: prompt });
  else bench.enqueue(() => (bench.model ? undefined : setUpModel(bench)));
  if (wantsPlainLines(place.settings.preferences))
    await (await import('../frontends/tui/plain/run.ts')).runPlain(bench, onNextInterrupt);
  else await runTui(bench, new PromptHistoryFile(workspaceFile(place, 'prompts.jsonl')));
}
