import type { Command } from '../../core/session.ts';
import { formatCount } from '../../core/text.ts';
import { tildePath } from '../../system/paths.ts';
import { loadPlace, workspaceRoot } from '../place.ts';
import type { Workbench } from '../workbench.ts';
import { MODE_MEANINGS } from './permissions.ts';

/** Asks the one trust question, where the workspace has settings of its own. */
export async function settleTrust(bench: Workbench): Promise<void> {
  if (bench.place.settings.untrusted.length === 0) return;
  const { askForTrust } = await import('../../config/trust.ts');
  if (await askForTrust(bench.place.settings, bench.ask)) await bench.reloadSettings();
}

function cwdCommand(bench: Workbench): Command {
  return {
    name: 'cwd',
    aliases: ['cd'],
    usage: '[DIR]',
    description: 'Show the folder, or start a session in another',
    async run(folder) {
      const before = bench.place;
      const root = workspaceRoot(folder.replace(/^(["'])(.*)\1$/, '$2'), before.root);
      if (root === before.root) return { kind: 'text', text: root };
      try {
        // `--trust` was given for the first folder alone.
        bench.place = await loadPlace({ ...before, root, flags: { ...before.flags, trust: false } });
        await settleTrust(bench);
        bench.open();
      } catch (error) {
        bench.place = before;
        throw error;
      }
      for (const warning of bench.place.settings.warnings) bench.notify('warning', warning);
      return undefined;
    },
  };
}

function statusCommand(bench: Workbench): Command {
  return {
    name: 'status',
    description: 'Show the model, mode, folder and token use',
    duringTurn: true,
    async run() {
      const { usage, instructionFiles } = bench.conversation;
      const { cwd, branch, mode, sessionId, contextTokens, contextWindow } = bench.conversation.status();
      const spec = bench.model?.spec;
      const [input, cached, output] = [usage.inputTokens, usage.cachedTokens, usage.outputTokens].map(formatCount);
      const rows = [
        ['Oxbow', `${VERSION} on Node ${process.versions.node}`],
        ['Model', spec?.name ?? 'none yet: /model chooses one'],
        ['Runs at', spec && (spec.wire === 'embedded' ? 'this computer, embedded' : new URL(spec.baseUrl).origin)],
        ['Mode', `${mode.plan ? 'plan, then ' : ''}${mode.permission}: ${MODE_MEANINGS[mode.permission]}`],
        ['Folder', branch ? `${cwd} (${branch})` : cwd],
        ['Instructions', instructionFiles.join(', ')],
        ['Session', sessionId],
        ['Context', `${formatCount(contextTokens)}${contextWindow ? ` of ${formatCount(contextWindow)}` : ''} tokens`],
        ['Tokens used', `${input} in (${cached} cached), ${output} out`],
        ['Settings', tildePath(bench.place.paths.config)],
      ];
      return { kind: 'table', rows: rows.filter((row): row is string[] => Boolean(row[1])) };
    },
  };
}

export function workspaceCommands(bench: Workbench): Command[] {
  return [cwdCommand(bench), statusCommand(bench)];
}
