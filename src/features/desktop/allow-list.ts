import { ExpectedError } from '../../core/errors.ts';

export interface DesktopSettings {
  isOn: boolean;
  /** In lower case. */
  apps: string[];
}

export const OFF = 'Desktop control is off. Run `oxbow config set desktop.enabled true`, and start Oxbow again.';
export const NO_APPS =
  'No application is allowed yet: desktop.apps is empty. /desktop shows the names of those that are open.';

export function allowedApps({ isOn, apps }: DesktopSettings): string[] {
  if (!isOn || apps.length === 0) throw new ExpectedError(isOn ? NO_APPS : OFF);
  return apps;
}
