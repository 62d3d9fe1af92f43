import { ExpectedError } from '../core/errors.ts';
import type { JsonObject } from '../core/json.ts';
import type { ToolDefinition } from '../core/model.ts';
import { foldName, type Tool, type ToolSource } from '../core/tool.ts';
import { inputOf, requiredOf } from './arguments.ts';
import { describeTool, GATEWAY, gatewayDefinition, gatewayTool, innerCall } from './gateway.ts';

interface NamedCall {
  name: string;
  args: JsonObject;
}

/** With the keys in the order that models are used to. */
const definitionOf = ({ name, description, schema }: Tool): ToolDefinition => ({
  name,
  description,
  parameters: { type: 'object', properties: {}, ...(schema as JsonObject) },
});

const withoutNamespace = (name: string): string => name.replace(/^(functions|tools)[._]/, '');

/** The session's tools, under every name and spelling that models use for them. */
export class Toolbox {
  readonly #byName = new Map<string, Tool>();

  constructor(
    private readonly all: readonly Tool[],
    private readonly isOff: (name: string) => boolean = () => false,
    private readonly sources: readonly ToolSource[] = [],
  ) {
    for (const tool of all) for (const alias of tool.aliases ?? []) this.#byName.set(foldName(alias), tool);
    for (const tool of all) this.#byName.set(foldName(tool.name), tool);
    this.#byName.set(
      GATEWAY,
      gatewayTool((wanted, { signal, maxChars }) => this.describe(wanted, signal, maxChars)),
    );
  }

  /** Those that a model is told of. */
  #toolsFor(modelId = ''): Tool[] {
    const on = this.all.filter(({ name }) => !this.isOff(name));
    const standIns = on.filter(({ standsIn }) => standsIn?.forModels.test(modelId));
    return on.flatMap((tool) =>
      tool.standsIn ? [] : (standIns.find(({ standsIn }) => standsIn?.tool === tool.name) ?? tool),
    );
  }

  get #lateTools(): Tool[] {
    return this.sources.flatMap((source) => source.tools());
  }

  /** What the model is sent: the tools in `names`, or the common ones, and the gateway if that leaves any out. */
  definitions(names?: readonly string[], modelId?: string): ToolDefinition[] {
    const tools = this.#toolsFor(modelId);
    const listed = tools.filter(({ name, onDemand, standsIn }) => names?.includes(standsIn?.tool ?? name) ?? !onDemand);
    const rest = [...tools.filter((tool) => !listed.includes(tool)).map(({ name }) => name), ...this.#patterns()];
    return [...listed.map(definitionOf), ...(rest.length > 0 ? [gatewayDefinition(rest)] : [])];
  }

  unlisted(listed: readonly ToolDefinition[]): ToolDefinition[] {
    const names = new Set(listed.map(({ name }) => name));
    return [...this.all, ...this.#lateTools]
      .filter(({ name }) => !names.has(name) && !this.isOff(name))
      .map(definitionOf);
  }

  /** The call that is meant: under its tool's own name, and out of the gateway unless it only asks for help. */
  unwrap({ name, args }: NamedCall): NamedCall {
    const own = this.find(name)?.name ?? name;
    if (own !== GATEWAY) return this.#claimed(own, args);
    const inner = innerCall(args);
    const tool = this.find(inner.name);
    if (!tool && inner.name && Object.keys(inner.args).length > 0) return { name: inner.name, args: inner.args };
    // The model cannot know whether a tool that it has never seen needs arguments, so asking about one never runs it.
    const asksForHelp =
      !tool ||
      (Object.keys(inner.args).length === 0 &&
        (requiredOf(tool.schema).length > 0 || (!inner.hasArgs && tool.isForeign)));
    return asksForHelp ? { name: GATEWAY, args: { name: inner.name } } : { name: tool.name, args: inner.args };
  }

  find(name: string): Tool | undefined {
    const bare = withoutNamespace(name);
    const own = this.#byName.get(foldName(name)) ?? this.#byName.get(foldName(bare));
    if (own || this.sources.length === 0) return own;
    const late = this.#lateTools;
    const exact = late.find((tool) => tool.name === bare);
    if (exact) return exact;
    const folded = foldName(bare);
    const alike = late.filter((tool) => [tool.name, ...(tool.aliases ?? [])].some((its) => foldName(its) === folded));
    return alike.length === 1 ? alike[0] : undefined;
  }

  /** Waits for a source that may yet have the tool of this call. Gives the reasons if it has not. It never throws. */
  reach({ name, args }: NamedCall, signal: AbortSignal): Promise<string[]> | undefined {
    const inner = this.find(name)?.name === GATEWAY ? innerCall(args) : undefined;
    const wanted = withoutNamespace(inner?.name ?? name);
    const source = this.#sourceOf(wanted);
    // The gateway waits by itself for what it only describes.
    if (!source || inner?.hasArgs === false || this.find(wanted)) return undefined;
    return source.reach(wanted, signal).catch(() => []);
  }

  /** The tool and its validated input. Throws an error that teaches the model the right call. */
  resolve(
    name: string,
    args: JsonObject,
    absences: string[] = [],
  ): { tool: Tool; input: JsonObject; ignored: string[] } {
    const tool = this.find(name);
    if (!tool) {
      const names = [...this.#toolsFor().map((known) => known.name), ...this.#patterns()].join(', ');
      const isLate = this.#sourceOf(name) !== undefined;
      const wayOut = isLate ? `To find one, call ${GATEWAY} with keywords as name.` : `The tools are: ${names}.`;
      throw new ExpectedError(`There is no tool "${name}". ${absences.join(' ') || wayOut}`);
    }
    const off = [tool.name, tool.standsIn?.tool].find((each) => each && this.isOff(each));
    if (off) throw new ExpectedError(`The user has switched ${off} off. Go on without it.`);
    return { tool, ...inputOf(tool, args) };
  }

  #claimed(name: string, args: JsonObject): NamedCall {
    for (const tool of this.all) {
      const own = tool.standsIn?.claim?.(name, args);
      if (own) return { name: tool.name, args: own };
    }
    return { name, args };
  }

  #sourceOf(name: string): ToolSource | undefined {
    return this.sources.find(({ prefix }) => foldName(name).startsWith(foldName(prefix)));
  }

  #patterns(): string[] {
    return this.sources.map(({ prefix }) => `${prefix}*`);
  }

  /** The tools that a name or some keywords mean. */
  async describe(wanted: string, signal: AbortSignal, maxChars: number): Promise<string> {
    const named = (): string | undefined => {
      const tool = this.find(wanted);
      // Keywords such as "write file" also spell an alias, and must still find the late tools.
      const isSearch = tool && this.sources.length > 0 && this.all.includes(tool) && tool.name !== wanted;
      return tool && tool.name !== GATEWAY && !isSearch ? describeTool(definitionOf(tool)) : undefined;
    };
    const known = named();
    if (known) return known;
    const offered = (): ToolDefinition[] => this.unlisted([]).filter(({ name }) => !this.find(name)?.standsIn);
    if (this.sources.length === 0) return offered().map(describeTool).join('\n');
    const notes = (await Promise.all(this.sources.map((source) => source.reach(wanted, signal)))).flat();
    const { searchTools } = await import('./tool-search.ts');
    const room = maxChars - notes.join('\n').length;
    return named() ?? [searchTools(offered(), wanted, room), ...notes].join('\n');
  }
}
