// What listens on the machine itself, by the kernel's own tables.
import fs from 'node:fs';

const table = (name: string): string =>
  fs.existsSync(`/proc/net/${name}`) ? fs.readFileSync(`/proc/net/${name}`, 'utf8') : '';

const LISTENING = '00010000';
const DATAGRAM = '0002';

/** The Unix sockets that can be connected to. An abstract one starts with `@`. */
export function machineSockets(): string[] {
  const rows = table('unix').matchAll(/^\S+ \S+ \S+ (\S+) (\S+) \S+ +\d+ (.+)$/gm);
  const open = [...rows].filter(([, flags, type]) => flags === LISTENING || type === DATAGRAM);
  return [...new Set(open.map((row) => row[3] as string))];
}

export function isListening(port: number): boolean {
  const hex = port.toString(16).toUpperCase().padStart(4, '0');
  return new RegExp(`:${hex} \\w+:0000 0A `).test(table('tcp') + table('tcp6'));
}
