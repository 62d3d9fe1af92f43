/** What a model can be set aside for. Each role without a model of its own falls back to `main`. */
export const ROLES = ['main', 'compactor', 'reviewer', 'committer', 'vision', 'utility'] as const;
export type Role = (typeof ROLES)[number];

export const isRole = (name: string): name is Role => ROLES.includes(name as Role);
