// What services use of the browser and of the MCP client.
import type { Settings } from '../config/settings.ts';
import { ExpectedError } from '../core/errors.ts';
import type { Feature } from '../core/feature.ts';
import { browserSession } from '../features/browser/session.ts';
import { servicesFeature } from '../features/services/index.ts';
import type { ServicesOptions } from '../features/services/options.ts';

export function sessionServices(
  session: Pick<ServicesOptions, 'mode' | 'ask' | 'notify'> & { settings(): Settings },
  isDenied: ServicesOptions['isDenied'],
): Feature {
  const { mode, ask, notify, settings } = session;
  const { paths, secretEnvNames } = settings();
  return servicesFeature({
    ...{ paths, secretEnvNames, mode, ask, notify, isDenied },
    isOff: () => settings().disabledTools.includes('run_code'),
    browser: browserSession(paths),
    copy: async (text) => (await import('../frontends/tui/terminal/copy-text.ts')).copyByProgram(text),
    async startServer(spec, signal) {
      const server = (await import('./mcp-servers.ts')).serversOf([spec], settings(), { notify, ask }).named(spec.name);
      try {
        await server.start({ isQuiet: true, signal });
        if (server.state !== 'ready') throw new ExpectedError(server.absence);
      } catch (error) {
        server.stop();
        throw error;
      }
      return { tools: server.tools, stop: () => server.stop() };
    },
  });
}
