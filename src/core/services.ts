import type { ClipboardService } from './clipboard-service.ts';
import type { FilesService } from './files-service.ts';
import type { FinderService, SessionsService } from './finder-service.ts';
import type { GitService } from './git-service.ts';
import type { PreferencesService } from './preferences-service.ts';
import type { PromptsService } from './prompts-service.ts';
import type { SetupService } from './setup-service.ts';
import type { TerminalService } from './terminal-service.ts';
import type { ThemeService } from './theme-service.ts';

/**
 * What a client's views ask of the engine, outside any turn and on the user's own authority. Each method takes and gives
 * plain JSON, and reports a failure with an `ExpectedError`.
 */
export interface Services {
  clipboard: ClipboardService;
  finder: FinderService;
  files: FilesService;
  git: GitService;
  prompts: PromptsService;
  sessions: SessionsService;
  setup: SetupService;
  terminal: TerminalService;
  themes: ThemeService;
  workspace: WorkspaceService;
  preferences: PreferencesService;
}

export interface WorkspaceService {
  /** Absolute: the workspace, then the added folders. */
  folders(): Promise<string[]>;
}
