import type { Client } from '../client.ts';

/** `label` says what a yes does. */
export async function confirm(client: Client, title: string, label: string): Promise<boolean> {
  const choices = [
    { id: 'yes', label, key: 'y' },
    { id: 'no', label: 'Cancel', key: 'n' },
  ];
  return (await client.ask({ title, choices }))?.choice === 'yes';
}
