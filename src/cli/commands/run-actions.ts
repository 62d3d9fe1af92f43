import { WORKSPACE_ACTIONS } from '../../config/config-file.ts';
import type { Notify } from '../../core/question.ts';
import { type Command, type CommandInfo, commandNamed, type SessionEvent } from '../../core/session.ts';
import type { Place } from '../place.ts';

/** The project's actions, but for those that would shadow one of `builtIn`. */
export function actionCommands(
  { settings }: Place,
  builtIn: CommandInfo[],
  { emit, notify }: { emit(event: SessionEvent): void; notify: Notify },
): Command[] {
  return settings.actions.flatMap(({ name, command, description }) => {
    if (commandNamed(builtIn, name)) {
      notify(
        'warning',
        `The action "${name}" is left out, since /${name} is Oxbow's own. Rename it in ${WORKSPACE_ACTIONS}.`,
      );
      return [];
    }
    async function run(argument: string): Promise<undefined> {
      emit({ type: 'terminal', name: `/${name}`, command: `${command} ${argument}`.trim() });
    }
    return { name, description, duringTurn: true, run };
  });
}
