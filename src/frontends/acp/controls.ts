// The mode, the model and the effort, as an editor's own controls.
import { RequestError, type SessionConfigOption, type SessionModeState } from '@agentclientprotocol/sdk';
import { EFFORTS } from '../../core/model.ts';
import { MODE_MEANINGS, type Mode, PERMISSION_MODES } from '../../core/permission.ts';
import type { Status } from '../../core/session.ts';
import type { SetupService } from '../../core/setup-service.ts';

const PLAN = 'plan';
const UNSET = 'default';

const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

const MODES = Object.entries({ ...MODE_MEANINGS, [PLAN]: 'nothing changes until you approve a plan' }).map(
  ([id, meaning]) => ({ id, name: capitalised(id), description: capitalised(meaning) }),
);

export const modeIdOf = ({ plan, permission }: Mode): string => (plan ? PLAN : permission);

export const modesOf = ({ mode }: Status): SessionModeState => ({
  currentModeId: modeIdOf(mode),
  availableModes: MODES,
});

export async function controlsOf({ mode, model, effort }: Status, setup: SetupService): Promise<SessionConfigOption[]> {
  const modes = MODES.map(({ id, ...words }) => ({ value: id, ...words }));
  const controls: SessionConfigOption[] = [
    { type: 'select', id: 'mode', name: 'Mode', category: 'mode', currentValue: modeIdOf(mode), options: modes },
  ];
  if (!model) return controls;
  const models = (await setup.models()).map(({ name, detail }) => ({ value: name, name, description: detail }));
  const options = models.some(({ value }) => value === model) ? models : [{ value: model, name: model }, ...models];
  return [
    ...controls,
    { type: 'select', id: 'model', name: 'Model', category: 'model', currentValue: model, options },
    {
      type: 'select',
      id: 'effort',
      name: 'Reasoning',
      category: 'thought_level',
      currentValue: effort ?? UNSET,
      options: [UNSET, ...EFFORTS].map((value) => ({ value, name: capitalised(value) })),
    },
  ];
}

function oneOf<Value extends string>(values: readonly Value[], given: string, what: string): Value {
  const value = values.find((other) => other === given);
  if (!value) throw RequestError.invalidParams(undefined, `the ${what} are ${values.join(', ')}.`);
  return value;
}

export function setControl(setup: SetupService, id: string, value: string): Promise<void> {
  switch (oneOf(['mode', 'model', 'effort'], id, 'options')) {
    case 'model':
      return setup.useModel(value);
    case 'effort': {
      const level = oneOf([UNSET, ...EFFORTS], value, 'levels');
      return setup.setEffort(level === UNSET ? undefined : level);
    }
    case 'mode': {
      const mode = oneOf([...PERMISSION_MODES, PLAN], value, 'modes');
      return setup.setMode(mode === PLAN ? { plan: true } : { plan: false, permission: mode });
    }
  }
}
