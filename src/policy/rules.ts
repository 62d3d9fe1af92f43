// The rules in force: those of the settings, of this session and of this workspace.
import type { Confinement, Grant, Rule } from '../core/permission.ts';
import { type ParsedRule, parseRule } from '../core/rule.ts';
import type { PathPattern } from './path-pattern.ts';
import { holds, type Places } from './places.ts';
import type { RuleStore } from './rule-store.ts';

export const EDIT_RULE = 'edit files in the workspace';

export interface ActiveRule extends Rule, ParsedRule {
  /** It comes from an "always", so it is exact text. */
  isSaved: boolean;
  pattern?: PathPattern;
}

export type Patterns = Pick<Confinement, 'hiddenPatterns' | 'readOnlyPatterns' | 'revealedPatterns'>;

const STRONGEST_FIRST = ['deny', 'ask', 'allow'];

export function matchesHost(pattern: string, host: string): boolean {
  const split = (text: string): string[] => /^(.*?)\.?(?::(\d+))?$/s.exec(text.toLowerCase())?.slice(1) ?? [];
  const [[wanted = '', wantedPort], [name = '', port]] = [split(pattern), split(host)];
  if (wantedPort && wantedPort !== (port ?? '443')) return false;
  return wanted.startsWith('*') ? name.endsWith(wanted.slice(1)) : name === wanted;
}

export class Rules {
  /** Strongest first, as of the last `refresh`. */
  active: ActiveRule[] = [];
  /** Why the saved rules are not in force. */
  problem?: string;
  #held: { configured: Rule[]; session: Rule[] };
  #compiledFrom = '[]';

  constructor(
    configured: Rule[],
    private readonly store: RuleStore,
    private readonly places: Places,
    /** The folders of each workspace that this one is a worktree of. The deny and ask rules hold on both sides. */
    private readonly originals: string[][] = [],
  ) {
    this.#held = { configured, session: [] };
  }

  /** The same rules, and whatever becomes of them, for another workspace. */
  elsewhere(places: Places): Rules {
    const rules = new Rules([], this.store, places, [this.places.folders, ...this.originals]);
    rules.#held = this.#held;
    return rules;
  }

  list(): Rule[] {
    const { rules, problem } = this.store.read();
    this.problem = problem;
    const saved = rules.map((text): Rule => ({ verdict: 'allow', text, origin: 'this workspace' }));
    return [...this.#held.configured, ...this.#held.session, ...saved];
  }

  /** Takes up what this or another Oxbow has saved or removed. */
  async refresh(): Promise<void> {
    const rules = this.list();
    const key = JSON.stringify(rules);
    if (key === this.#compiledFrom) return;
    const active = rules.flatMap((rule): ActiveRule[] => {
      const parsed = parseRule(rule.text);
      return parsed ? [{ ...rule, ...parsed, isSaved: !this.#held.configured.includes(rule) }] : [];
    });
    for (const rule of active.filter(({ kind }) => kind === 'read' || kind === 'edit')) {
      const { pathPattern, eitherOf, mirrored } = await import('./path-pattern.ts');
      rule.pattern = pathPattern(rule.subject, this.places.folders);
      for (const folders of rule.verdict === 'allow' ? [] : this.originals) {
        const there = pathPattern(rule.subject, folders);
        rule.pattern = eitherOf(eitherOf(rule.pattern, there), mirrored(there, folders[0] ?? '', this.places.root));
      }
    }
    this.active = active.sort((a, b) => STRONGEST_FIRST.indexOf(a.verdict) - STRONGEST_FIRST.indexOf(b.verdict));
    this.#compiledFrom = key;
  }

  async grant({ rules, scope }: Grant): Promise<void> {
    const added = rules.filter((text) => !this.#held.session.some((rule) => rule.text === text));
    if (scope === 'workspace') await this.store.update((saved) => [...saved, ...rules]);
    else this.#held.session.push(...added.map((text): Rule => ({ verdict: 'allow', text, origin: 'this session' })));
    await this.refresh();
  }

  async adopt(rule: Rule): Promise<void> {
    this.#held.configured = [...this.#held.configured, rule];
    await this.refresh();
  }

  async revoke({ verdict, text, origin }: Rule): Promise<void> {
    const isOther = (rule: Rule): boolean => rule.verdict !== verdict || rule.text !== text || rule.origin !== origin;
    this.#held.configured = this.#held.configured.filter(isOther);
    this.#held.session = this.#held.session.filter(isOther);
    if (origin === 'this workspace') await this.store.update((saved) => saved.filter((other) => other !== text));
    await this.refresh();
  }

  get allowsEdits(): boolean {
    return this.holdsForSession(EDIT_RULE);
  }

  holdsForSession(rule: string): boolean {
    return this.#held.session.some(({ text }) => text === rule);
  }

  /**
   * The deny or ask rule on `file`. What may not be read may not be changed either, since a move would show it.
   * With `isWhole`, a rule on a path under `file` counts too.
   */
  against(kind: 'read' | 'edit', file: string, isWhole = false): ActiveRule | undefined {
    return this.active.find(({ verdict, pattern, kind: its }) => {
      if (verdict === 'allow' || !pattern || (kind === 'read' && its !== 'read')) return false;
      return pattern.matches(file) || (isWhole && pattern.bases.some((base) => holds(file, base)));
    });
  }

  /** A broad rule opens no secret: it must name the file, or a path within the folder of credentials. */
  allows(kind: 'read' | 'edit', file: string): boolean {
    return this.active.some(({ verdict, pattern, kind: its }) => {
      if (verdict !== 'allow' || its !== kind || !pattern?.matches(file)) return false;
      const vault = this.places.vaultOf(file);
      if (vault) return pattern.bases.some((base) => holds(vault, base));
      return pattern.namesFiles || !this.places.isSecret(file);
    });
  }

  forHost(host: string): ActiveRule | undefined {
    return this.active.find(({ kind, subject }) => kind === 'host' && matchesHost(subject, host));
  }

  /** Whether the settings allow this very host: by no wildcard, and by no "always". */
  namesHost(host: string): boolean {
    return this.active.some(
      ({ verdict, kind, subject, isSaved }) =>
        verdict === 'allow' && kind === 'host' && !isSaved && !subject.includes('*') && matchesHost(subject, host),
    );
  }

  patterns(): Patterns {
    const globs = (wanted: (rule: ActiveRule) => boolean | undefined): string[] =>
      this.active.filter((rule) => !rule.sparesPrograms && wanted(rule)).flatMap(({ pattern }) => pattern?.globs ?? []);
    const opensSecrets = ({ pattern }: ActiveRule): boolean | undefined =>
      pattern?.namesFiles || pattern?.bases.some((base) => this.places.vaultOf(base));
    return {
      hiddenPatterns: globs(({ verdict, kind }) => verdict !== 'allow' && kind === 'read'),
      readOnlyPatterns: globs(({ verdict, kind }) => verdict !== 'allow' && kind === 'edit'),
      revealedPatterns: globs((rule) => rule.verdict === 'allow' && rule.kind === 'read' && opensSecrets(rule)),
    };
  }
}
