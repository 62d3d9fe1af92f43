// Keeps apart the turns that this process runs at once in one folder. A command counts as having changed whatever
// changes while it runs, so the others say what they are about to touch.
import { isWithin } from './names.ts';

/** A turn that is being recorded. */
export interface Neighbour {
  folders: readonly string[];
  /** Settles once it has seen all that has changed so far, if one of its commands could be taken for the cause. */
  catchUp(): Promise<unknown> | undefined;
}

interface Claim {
  owner: unknown;
  paths: readonly string[];
  /** It may change any of `paths`, or none. */
  isCommand: boolean;
}

const neighbours = new Set<Neighbour>();
const claims = new Set<Claim>();

export const moveIn = (neighbour: Neighbour): void => void neighbours.add(neighbour);
export const moveOut = (neighbour: Neighbour): void => void neighbours.delete(neighbour);

function letOthersLook({ owner, paths }: Claim): Promise<unknown> {
  const isNear = ({ folders }: Neighbour): boolean =>
    folders.some((folder) => paths.some((file) => isWithin(folder, file) || isWithin(file, folder)));
  return Promise.allSettled([...neighbours].map((other) => other !== owner && isNear(other) && other.catchUp()));
}

/** Awaited before the change. The function that it gives marks the change's end. */
export async function announce(claim: Claim): Promise<() => void> {
  await letOthersLook(claim);
  claims.add(claim);
  return () => void letOthersLook(claim).then(() => claims.delete(claim));
}

/** Whether somebody but `owner` is changing `file`. `maybe` is for a command of theirs. */
export function isOthers(owner: unknown, file: string): boolean | 'maybe' {
  const others = [...claims].filter((claim) => claim.owner !== owner && claim.paths.some((at) => isWithin(at, file)));
  return others.some(({ isCommand }) => !isCommand) || (others.length > 0 && 'maybe');
}
