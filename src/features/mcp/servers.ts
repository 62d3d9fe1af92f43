import { ExpectedError } from '../../core/errors.ts';
import type { McpServerSpec } from '../../core/mcp-server.ts';
import type { CommandInfo } from '../../core/session.ts';
import { oneLine } from '../../core/text.ts';
import { foldName, type Tool, type ToolSource } from '../../core/tool.ts';
import { untilAborted } from '../../core/until-aborted.ts';
import { Server, type ServerPlace } from './server.ts';

/** A search by keywords waits this long for the slowest server, and then names it. */
const SEARCH_WAIT_MS = 10_000;
const MAX_INSTRUCTION_CHARS = 1000;

/** A workspace's servers. Its sessions share them. */
export class McpServers implements ToolSource {
  readonly prefix = 'mcp_';
  readonly all: Server[];

  constructor(specs: readonly McpServerSpec[], place: ServerPlace) {
    const names = specs.map(({ name }) => name);
    this.all = specs.map((spec) => new Server(spec, names, place));
  }

  get inUse(): Server[] {
    return this.all.filter(({ state }) => state !== 'off');
  }

  named(name: string): Server {
    const server =
      this.all.find((its) => its.name === name) ?? this.all.find((its) => foldName(its.name) === foldName(name));
    if (server) return server;
    const names = this.all.map((its) => its.name).join(', ');
    throw new ExpectedError(`There is no MCP server "${oneLine(name, 60)}". The servers are: ${names || 'none'}.`);
  }

  /** Those that have not run yet. */
  async start(): Promise<void> {
    await Promise.all(this.all.map((server) => server.state === 'idle' && server.start()));
  }

  tools(): Tool[] {
    return this.all.flatMap((server) => server.tools);
  }

  /** Whether a slash command of this name would be a server's. */
  mayBePrompt(command: string): boolean {
    return (
      /^mcp_/i.test(command) &&
      this.inUse.some(({ name }) => foldName(command).startsWith(foldName(this.prefix + name)))
    );
  }

  async commands(): Promise<CommandInfo[]> {
    if (this.all.every(({ prompts }) => prompts.length === 0)) return [];
    const { promptCommands } = await import('./prompts.ts');
    return this.all.flatMap(promptCommands).map(({ server: _server, prompt: _prompt, ...info }) => info);
  }

  async reach(wanted: string, signal: AbortSignal): Promise<string[]> {
    const folded = foldName(wanted);
    const named = this.inUse.filter(
      ({ name }) => folded === foldName(name) || folded.startsWith(foldName(this.prefix + name)),
    );
    const servers = named.length > 0 ? named : this.inUse;
    // A server that has failed gets another try only by name.
    const started = Promise.all(
      servers.map((server) => (named.length > 0 || server.problem === undefined) && server.start()),
    );
    let timer: NodeJS.Timeout | undefined;
    const patience = new Promise((resolve) => {
      if (named.length === 0) timer = setTimeout(resolve, SEARCH_WAIT_MS);
    });
    await untilAborted(Promise.race([started, patience]), signal).finally(() => clearTimeout(timer));
    return servers.flatMap(({ name, state, absence, instructions }) => {
      if (state !== 'ready') return absence;
      const isAsked = [name, this.prefix + name].map(foldName).includes(folded);
      return isAsked && instructions ? `${name} says: ${oneLine(instructions, MAX_INSTRUCTION_CHARS)}` : [];
    });
  }

  dispose(): void {
    for (const server of this.all) server.stop();
  }
}
