import { Meter } from '../context/meter.ts';
import type { WindowSource } from '../core/context-use.ts';
import type { Bill, ModelSpec, ModelTraits, Price, Provider, ToolSet, Usage } from '../core/model.ts';
import { costOf, FREE } from '../core/price.ts';
import type { WindowMemory } from '../system/learned-windows.ts';

const MAX_LEAN_WINDOW = 16_384;
/** Too large a guess costs one refused request; too small a one would cost the user context for good. */
const ASSUMED_WINDOW = 1_000_000;

/** The model in use and what is known of it. Its provider loads when it is first needed. */
export class ActiveModel {
  readonly meter = new Meter();
  traits: ModelTraits = {};
  /** The largest prompt that the server has taken, in tokens. */
  largestPrompt = 0;
  /** Its server has said that it takes none. */
  hasRefusedImages = false;
  #loading?: Promise<Provider>;
  #loaded?: Provider;
  #hasReplied = false;
  #learned?: number;
  #remembered?: number;

  constructor(
    readonly spec: ModelSpec,
    private readonly load: () => Promise<Provider>,
    private readonly memory: WindowMemory,
  ) {}

  /** In tokens. A setting can make the window smaller than the one that is loaded, but not larger. */
  get window(): { size: number; source: WindowSource } {
    const firm = { setting: this.spec.contextWindow, server: this.traits.contextWindow, learned: this.#learned };
    const hearsay = { learned: this.#remembered, catalogue: this.traits.listedWindow };
    return smallestOf(firm) ?? smallestOf(hearsay) ?? { size: ASSUMED_WINDOW, source: 'assumed' };
  }

  get toolSet(): ToolSet {
    return this.spec.toolSet ?? (this.window.size <= MAX_LEAN_WINDOW || this.traits.isOnCpu ? 'lean' : 'full');
  }

  /** A model of which nothing is known is given the chance. */
  get canSee(): boolean {
    if (this.hasRefusedImages || this.spec.wire === 'embedded') return false;
    return this.spec.takesImages ?? this.traits.takesImages ?? true;
  }

  get price(): Price | undefined {
    return this.spec.price ?? (this.spec.wire === 'embedded' ? FREE : this.traits.price);
  }

  bill(usage: Usage | undefined): Bill {
    return { usage, costUsd: costOf(usage, this.price) };
  }

  async provider(): Promise<Provider> {
    this.#loading ??= this.load();
    this.#loaded = await this.#loading;
    return this.#loaded;
  }

  /** Asks again until the model has replied, since its server may not have been up. */
  async learnTraits(signal: AbortSignal): Promise<void> {
    if (this.#hasReplied) return;
    this.traits = (await (await this.provider()).traits?.(signal)) ?? {};
    this.#remembered = this.memory.recall();
  }

  noteReply(contextWindow: number | undefined): void {
    this.#hasReplied = true;
    if (!contextWindow || contextWindow === this.traits.contextWindow) return;
    this.traits = { ...this.traits, contextWindow };
    this.#learned = undefined;
  }

  /** An overflow has shown the window to be smaller than was thought. A rough guess is not kept for other sessions. */
  learnWindow(size: number, isSure: boolean): void {
    this.#learned = size;
    if (isSure) this.memory.remember(size);
  }

  dispose(): void {
    this.#loaded?.dispose?.();
  }
}

function smallestOf(sizes: Partial<Record<WindowSource, number>>): ActiveModel['window'] | undefined {
  const known = Object.entries(sizes).flatMap(([source, size]) =>
    size ? { size, source: source as WindowSource } : [],
  );
  return known.sort((a, b) => a.size - b.size)[0];
}
