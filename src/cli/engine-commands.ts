import type { Command } from '../core/session.ts';
import { browserCommand } from './commands/browser.ts';
import { contextCommands } from './commands/context.ts';
import { desktopCommands } from './commands/desktop.ts';
import { doctorCommand } from './commands/doctor.ts';
import { extensionCommands } from './commands/extensions.ts';
import { gitFlowCommands } from './commands/git-flows.ts';
import { modelCommand } from './commands/model.ts';
import { modelStateCommands } from './commands/model-state.ts';
import { permissionCommands } from './commands/permissions.ts';
import { sessionCommands } from './commands/sessions.ts';
import { settingsCommand } from './commands/settings.ts';
import { goalCommand, sideCommand } from './commands/side-and-goal.ts';
import { undoCommands } from './commands/undo.ts';
import { workspaceCommands } from './commands/workspace.ts';
import { worktreeCommand } from './commands/worktree.ts';
import { loginCommands } from './login-slash-commands.ts';
import { inboxCommand } from './schedule-mention.ts';
import type { Workbench } from './workbench.ts';

/** The slash commands that every client has, but for those of features. */
export const engineCommands = (bench: Workbench): Command[] => [
  modelCommand(bench),
  ...modelStateCommands(bench),
  ...sessionCommands(bench),
  sideCommand(bench),
  goalCommand(bench),
  ...undoCommands(bench),
  ...contextCommands(bench),
  ...permissionCommands(bench),
  ...workspaceCommands(bench),
  ...gitFlowCommands(bench),
  worktreeCommand(bench),
  ...extensionCommands(bench),
  ...loginCommands(bench),
  ...desktopCommands(bench),
  browserCommand(bench),
  inboxCommand(bench),
  settingsCommand(bench),
  doctorCommand(bench),
];
