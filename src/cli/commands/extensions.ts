import type { Command } from '../../core/session.ts';
import type { Workbench } from '../session/workbench.ts';

function skillsCommand(bench: Workbench): Command {
  return {
    name: 'skills',
    usage: '[WORDS]',
    description: 'List or search the skills and Markdown commands',
    duringTurn: true,
    async run(query) {
      const { reportSkills } = await import('../../features/skills/report.ts');
      const displays = await reportSkills(bench.conversation.library, query, bench.model?.window.size);
      for (const display of displays) bench.emit({ type: 'display', display });
      await bench.commands.announce();
      return undefined;
    },
  };
}

function pluginsCommand(bench: Workbench): Command {
  return {
    name: 'plugins',
    description: 'List the plugins, and what each brings',
    duringTurn: true,
    run: async () =>
      (await import('../../features/skills/report.ts')).reportPlugins(
        bench.conversation.library,
        bench.conversation.agents,
      ),
  };
}

function agentsCommand(bench: Workbench): Command {
  return {
    name: 'agents',
    description: 'List the named agents, with their tools and models',
    duringTurn: true,
    run: async () => (await import('./agents.ts')).showAgents(bench),
  };
}

const homeCommands = (bench: Workbench): Command[] => [
  {
    name: 'identity',
    description: 'Say who the agent is, and who it works for',
    run: async (argument) => (await import('./identity.ts')).runIdentity(bench, argument),
  },
  {
    name: 'artifacts',
    usage: '[NAME]',
    description: 'See, copy and delete what the agent has kept for you',
    run: async (argument) => (await import('./artifacts.ts')).runArtifacts(bench, argument),
  },
];

function memoriesCommand(bench: Workbench): Command {
  return {
    name: 'memories',
    aliases: ['memory'],
    usage: '[on|off]',
    description: 'See, edit and delete memories, or switch them on',
    run: async (argument) => (await import('./memories.ts')).runMemories(bench, argument),
  };
}

export function extensionCommands(bench: Workbench): Command[] {
  return [
    skillsCommand(bench),
    agentsCommand(bench),
    pluginsCommand(bench),
    memoriesCommand(bench),
    ...homeCommands(bench),
  ];
}
