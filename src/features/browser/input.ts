import * as z from 'zod/mini';

export const LOOKS = ['open', 'back', 'snapshot', 'screenshot', 'scroll', 'wait', 'console', 'network'] as const;
export const ACTS = ['click', 'type', 'select', 'press', 'hover'] as const;

export const inputSchema = z.object({
  action: z.optional(z.enum([...LOOKS, ...ACTS, 'close'])),
  url: z.optional(z.string()),
  ref: z.optional(z.string()),
  text: z.optional(z.string()),
  submit: z.optional(z.boolean()),
  offset: z.optional(z.int().check(z.nonnegative())),
});

export type Input = z.infer<typeof inputSchema>;
