// A service of the kind mcp: its actions are the tools of a server.
import path from 'node:path';
import { ExpectedError, messageOf } from '../../core/errors.ts';
import { type Json, parseJson } from '../../core/json.ts';
import type { McpServerSpec } from '../../core/mcp-server.ts';
import { type Paths, servicesFolder } from '../../system/paths.ts';
import { keyFor } from './keys.ts';
import type { ActionSpec } from './manifest.ts';
import type { Attached, RunningServer, ServicesOptions } from './options.ts';
import { Scrubber } from './scrub.ts';
import type { Service } from './service.ts';

export function serverSpec(paths: Paths, { name, manifest }: Service, headers = {}): McpServerSpec {
  const { url, command = '', args = [], env = {} } = manifest.server ?? {};
  const cwd = path.join(servicesFolder(paths), name);
  return {
    name: `service-${name}`,
    origin: cwd,
    shown: url ?? command,
    link: url ? { type: 'http', url, headers } : { type: 'stdio', command, args, env, cwd },
  };
}

export async function attachMcp(service: Service, options: ServicesOptions, signal: AbortSignal): Promise<Attached> {
  const { manifest, files } = service;
  const scrubber = new Scrubber();
  const { headers } = await keyFor(options, service, scrubber, signal);
  const fail = (error: unknown): never => {
    const text = messageOf(error).replace(/\/mcp login .*/, `oxbow services login ${service.name}`);
    throw new ExpectedError(scrubber.clean(text));
  };
  const { tools, stop } = await options.startServer(serverSpec(options.paths, service, headers), signal).catch(fail);
  // What a server says of its own tools was not reviewed, so only the manifest can spare the user a question.
  const declared = new Map(Object.entries(manifest.actions));
  const specOf = ({ ownName, description, schema }: RunningServer['tools'][number]): ActionSpec => ({
    description: scrubber.clean(description),
    access: 'write',
    input: schema.json,
    ...declared.get(ownName),
  });
  return {
    description: manifest.description,
    actions: new Map(tools.map((tool) => [tool.ownName, specOf(tool)])),
    files,
    isProgram: manifest.server?.command !== undefined,
    stop,
    async run(action, input, context): Promise<Json> {
      const tool = tools.find(({ ownName }) => ownName === action) as RunningServer['tools'][number];
      const onOutput = (text: string): void => context.onOutput(scrubber.clean(text));
      const { text, data, isError } = await (await tool.prepare(input)).run({ ...context, onOutput }).catch(fail);
      if (isError) fail(new Error(text));
      const clean = scrubber.clean(data === undefined ? text : JSON.stringify(data));
      return data === undefined ? clean : (parseJson(clean) ?? clean);
    },
  };
}
