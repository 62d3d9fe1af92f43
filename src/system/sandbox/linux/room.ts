import { Launcher } from './launcher.ts';
import type { Layout } from './layout.ts';
import { Ports } from './ports.ts';
import type { Programs } from './programs.ts';
import { Space } from './space.ts';

const KEPT_LAUNCHERS = 3;

/** A space, with the launchers that were last used in it. */
export class Room {
  readonly ports: Ports;
  private readonly launchers = new Map<string, Launcher>();

  private constructor(
    private readonly programs: Programs,
    readonly space: Space,
  ) {
    this.ports = new Ports(space);
  }

  static async open(programs: Programs): Promise<Room> {
    return new Room(programs, await Space.open(programs));
  }

  async launcherFor(layout: Layout): Promise<Launcher> {
    const kept = this.launchers.get(layout.key);
    const launcher = kept?.isOpen ? kept : await Launcher.open(this.programs, this.space, layout);
    this.launchers.delete(layout.key);
    this.launchers.set(layout.key, launcher);
    for (const [key, old] of [...this.launchers].slice(0, -KEPT_LAUNCHERS)) {
      old.close();
      this.launchers.delete(key);
    }
    return launcher;
  }
}
