// What a script's `ox` does on the host.
import { ExpectedError } from '../../core/errors.ts';
import { isJsonObject, type Json, objectAt } from '../../core/json.ts';
import { SCRIPT_LIMITS } from '../../core/script.ts';
import type { CallContext } from '../../core/tool.ts';
import { FS_HELP, ScriptFiles } from './files.ts';
import type { CodeModeOptions } from './options.ts';
import { callTool } from './tool-call.ts';

const OWN_HELP: Record<string, string> = {
  fs: FS_HELP,
  user: 'ox.user.ask(question, options?) puts a question to the user, with up to 8 options as strings. It gives the option or their own words, and null if nobody is there.',
  tools:
    'ox.tools.NAME({...}) calls any tool with its usual arguments; ox.help("NAME") tells them. Under Promise.all reads overlap, and other calls run one by one. bash does not throw for an exit code.',
};

const { computeMs, totalMs, memoryMb, calls } = SCRIPT_LIMITS;
const LIMITS = `A script may compute for ${computeMs / 1000} s, take ${totalMs / 60_000} min in all, hold ${memoryMb} MB and make ${calls} calls.`;

/** Answers `ox.a.b(...args)`. `context` is that of this one call. */
export async function answerOx(
  options: CodeModeOptions,
  path: string[],
  args: Json[],
  context: CallContext,
): Promise<Json | undefined> {
  const [part, ...rest] = path;
  const method = rest.join('.');
  const [first, second] = args;
  if (part === 'fs') return new ScriptFiles(options, context).call(method, args);
  if (part === 'tools' && method) {
    if (args.length > 1 || !isJsonObject(first ?? {}))
      throw new ExpectedError(`ox.tools.${method} takes one object of arguments. ox.help("${method}") tells them.`);
    return callTool(context, { name: method, args: objectAt(first) });
  }
  if (part === 'user' && method === 'ask') {
    const given = isJsonObject(first) ? first : { question: first, options: second ?? [] };
    return callTool(context, { name: 'ask_user', args: given });
  }

  const modules = options.features().flatMap(({ scriptModules = [] }) => scriptModules);
  const moduleNamed = (name?: string) => modules.find((each) => each.name === name);
  const parts = [...Object.keys(OWN_HELP), ...modules.map(({ name }) => name)].map((name) => `ox.${name}`).join(', ');
  if (part === 'help' && !method) {
    const topic = typeof first === 'string' ? first.replace(/^(ox\.)?(tools\.)?/, '') : '';
    if (!topic) return `${await context.describeTools('run_code')}\n${LIMITS}`;
    if (Object.hasOwn(OWN_HELP, topic)) return OWN_HELP[topic];
    return moduleNamed(topic)?.describe() ?? context.describeTools(topic);
  }
  const module = moduleNamed(part);
  if (module) return module.call(method, args, context);
  throw new ExpectedError(`There is no ${['ox', ...path].join('.')}(). There are ${parts} and ox.help(name).`);
}
