// The mode and the model of an agent's session.
import type { ClientContext, NewSessionResponse, SessionConfigOption } from '@agentclientprotocol/sdk';
import { ExpectedError } from '../../core/errors.ts';
import type { AgentModel } from '../../core/model.ts';
import type { Mode } from '../../core/permission.ts';

interface Setting {
  current: string;
  values: string[];
  set(value: string): Promise<unknown>;
}

export class SessionOptions {
  readonly #mode?: Setting;
  readonly #model?: Setting;
  readonly #effort?: Setting;

  constructor(
    private readonly spec: AgentModel,
    agent: ClientContext,
    { sessionId, modes, configOptions }: NewSessionResponse,
  ) {
    function setting(category: SessionConfigOption['category']): Setting | undefined {
      const option = configOptions?.find((each) => each.category === category);
      if (option?.type !== 'select') return undefined;
      return {
        current: option.currentValue,
        values: option.options.flatMap((each) => ('group' in each ? each.options : [each])).map(({ value }) => value),
        set: (value) => agent.request('session/set_config_option', { sessionId, configId: option.id, value }),
      };
    }
    this.#model = setting('model');
    this.#effort = setting('thought_level');
    this.#mode = modes
      ? {
          current: modes.currentModeId,
          values: modes.availableModes.map(({ id }) => id),
          set: (modeId) => agent.request('session/set_mode', { sessionId, modeId }),
        }
      : setting('mode');
  }

  async chooseModel(): Promise<void> {
    const { id, effort } = this.spec;
    if (id) await this.#choose('model', this.#model, id);
    // The effort may be set for all models, and not each of the agent's takes it.
    if (effort && this.#effort?.values.includes(effort)) await this.#effort.set(effort).catch(() => {});
  }

  /** Sets the agent's mode that suits ours. False when it should change nothing, and has no mode for that. */
  async follow({ plan, permission }: Mode): Promise<boolean> {
    const { current, values = [] } = this.#mode ?? {};
    const isLooking = plan || permission === 'read-only';
    const forLooking = plan ? ['plan', 'read-only'] : ['read-only', 'plan'];
    const looking = this.spec.planMode ?? forLooking.find((id) => values.includes(id));
    // A loaded session may have been left in a mode for looking.
    const acting =
      this.spec.mode ?? [current, ...values].find((id) => id && id !== looking && !forLooking.includes(id));
    const wanted = (isLooking && looking) || acting;
    if (wanted) await this.#choose('mode', this.#mode, wanted);
    return !isLooking || looking !== undefined;
  }

  async #choose(what: string, setting: Setting | undefined, value: string): Promise<void> {
    if (setting?.values.includes(value)) return void (await setting.set(value));
    const offered = setting ? `Its ${what}s are ${setting.values.join(', ')}.` : `It offers no choice of ${what}.`;
    throw new ExpectedError(`${this.spec.label} has no ${what} "${value}". ${offered}`);
  }
}
