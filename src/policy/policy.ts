import type { Decision, Effect, Mode, Policy, Rule } from '../core/permission.ts';
import { tildePath } from '../system/paths.ts';
import type { Need } from './need.ts';
import { createPlaces, type PlaceOptions, type Places } from './places.ts';
import { createRuleStore } from './rule-store.ts';

export interface PolicyOptions extends PlaceOptions {
  rulesFile: string;
  /** The rules of the user's settings and of a trusted project's. */
  configuredRules: Rule[];
  /** Whether commands can be confined. The first call probes, so it is asked only when it matters. */
  hasSandbox(): Promise<boolean>;
  /** Those of `paths`, or of what lies in them, that no checkpoint could bring back. */
  uncovered(paths: string[]): Promise<string[]>;
}

const ALLOW: Decision = { verdict: 'allow', permit: { mayChangeFiles: true } };
const EDIT_RULE = 'edit files in the workspace';

function fileNeeds({ kind, path }: Extract<Effect, { path: string }>, places: Places): Need[] {
  if (kind === 'read') return places.isReadable(path) ? [] : [{ outside: path }];
  const change = 'Files cannot be changed.';
  if (!places.isInWorkspace(path)) return [{ change, outside: path }];
  if (!places.isProtected(path)) return [{ change, rule: EDIT_RULE }];
  return [{ change, warning: 'This file is protected: it can hold secrets, run code or change settings.' }];
}

function warningOf({ outside, warning }: Need, places: Places): string | undefined {
  if (outside === undefined) return warning;
  const where = places.isOwn(outside) ? "among Oxbow's own files, which hold keys and trust" : 'outside the workspace';
  return `${tildePath(outside)} is ${where}.`;
}

function refusal(change: string, mode: Mode): Decision {
  const reason = mode.plan
    ? `Plan mode is on. ${change} Keep to reading, then call exit_plan_mode with your plan.`
    : `The session is read-only. ${change} Keep to reading, and tell the user what you would change.`;
  return { verdict: 'deny', reason, summary: `refused in ${mode.plan ? 'plan' : mode.permission} mode` };
}

export function createPolicy(options: PolicyOptions): Policy {
  const places = createPlaces(options);
  const store = createRuleStore(options.rulesFile, places.root);
  const sessionRules = new Set<string>();

  async function needsOf(effect: Effect): Promise<Need[]> {
    if (effect.kind === 'connect') return [{ warning: `It connects to ${effect.host}.` }];
    if (effect.kind !== 'run') return fileNeeds(effect, places);
    const { commandNeeds } = await import('./command/needs.ts');
    return commandNeeds(effect.command, places);
  }

  function askUnlessAllowed(needs: Need[]): Decision {
    let open = needs.filter(({ rule }) => !rule || !sessionRules.has(rule));
    const saved = open.some(({ rule }) => rule && rule !== EDIT_RULE) ? store.read() : { rules: [] };
    open = open.filter(({ rule }) => !rule || !saved.rules.includes(rule));
    if (open.length === 0) return ALLOW;

    const warnings = new Set([...open.map((need) => warningOf(need, places)), saved.problem].filter(Boolean));
    const rules = open.flatMap(({ rule }) => rule ?? []);
    // "Always" is offered only where it would spare the user this very question.
    const canGrant = rules.length === open.length && !saved.problem;
    const scope = rules.includes(EDIT_RULE) ? 'session' : 'workspace';
    return {
      verdict: 'ask',
      permit: { mayChangeFiles: true },
      ...(warnings.size > 0 && { warning: [...warnings].slice(0, 3).join(' ') }),
      ...(canGrant && { grant: { rules: [...new Set(rules)], scope } }),
    };
  }

  return {
    async decide(effects, mode) {
      if (mode.permission === 'full' && !mode.plan) return ALLOW;
      const isAuto = mode.permission === 'auto' && !mode.plan;
      if (isAuto && effects.some(({ kind }) => kind === 'run') && (await options.hasSandbox())) {
        const patterns = { hiddenPatterns: [], readOnlyPatterns: [], revealedPatterns: [] };
        const folders = [places.root, ...options.addedFolders];
        const confinement = { folders, isReadOnly: false, ...patterns, readable: options.readable, access: {} };
        return { verdict: 'allow', permit: { confinement, mayChangeFiles: true } };
      }
      const needs: Need[] = [];
      for (const effect of effects) needs.push(...(await needsOf(effect)));
      if (needs.length === 0) return { verdict: 'allow', permit: { mayChangeFiles: false } };
      const change = needs.find((need) => need.change)?.change;
      if (change && (mode.plan || mode.permission === 'read-only')) return refusal(change, mode);
      return askUnlessAllowed(isAuto ? needs.filter(({ rule }) => rule !== EDIT_RULE) : needs);
    },
    async grant({ rules, scope }) {
      if (scope === 'workspace') await store.update((saved) => [...saved, ...rules]);
      else for (const rule of rules) sessionRules.add(rule);
    },
    hides: () => false,
    rules: () => [
      ...[...sessionRules].map((text): Rule => ({ verdict: 'allow', text, origin: 'this session' })),
      ...store.read().rules.map((text): Rule => ({ verdict: 'allow', text, origin: 'this workspace' })),
    ],
    async revoke({ text: rule }) {
      sessionRules.delete(rule);
      if (store.read().rules.includes(rule)) await store.update((saved) => saved.filter((other) => other !== rule));
    },
  };
}
