import { type Command, Option } from 'commander';
import { MCP_SCOPES } from '../../config/mcp-files.ts';

/** `add` adds an action of `oxbow mcp`. */
export function addMcpActions(add: (usage: string, description: string) => Command): void {
  const scope = (): Option =>
    new Option('-s, --scope <SCOPE>', 'user: every folder; project: .mcp.json; local: you, here').choices(MCP_SCOPES);
  const more = (value: string, earlier: string[] = []): string[] => [...earlier, value];
  add('list', 'start each server, and show how it is');
  add('get <NAME>', 'start one, and show its settings and tools');
  add('add <NAME> <COMMAND_OR_URL> [ARGS...]', 'add a server; put -- before a command')
    .addOption(scope())
    .addOption(new Option('-t, --transport <TYPE>').choices(['stdio', 'http', 'sse']))
    // Codex puts it before the URL.
    .addOption(new Option('--url').hideHelp())
    .option('-e, --env <NAME=VALUE>', 'a variable for a command', more)
    .option('-H, --header <NAME: VALUE>', 'a header for a URL', more)
    .option('--client-id <ID>', 'an OAuth client that you have registered')
    .option('--client-secret', 'store its secret, from MCP_CLIENT_SECRET or a hidden prompt')
    .option('--callback-port <PORT>', 'the port of its redirect address')
    .showHelpAfterError('(put -- before the command, as in: oxbow mcp add NAME -- npx -y PACKAGE)');
  add('add-json <NAME> <JSON>', 'add a server, as .mcp.json would have it').addOption(scope());
  add('remove <NAME>', 'remove a server').alias('rm').addOption(scope());
  add('login <NAME>', 'sign in to a server').option('--no-browser', 'for a browser on another machine');
  add('logout <NAME>', 'forget that sign-in');
}
