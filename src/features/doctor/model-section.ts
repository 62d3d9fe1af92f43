import { viaSsh } from '../../core/ssh-target.ts';
import { checkCache } from './cache-check.ts';
import { embeddedChecks } from './embedded-checks.ts';
import { type Check, GENERATION_LIMIT_MS, QUICK_LIMIT_MS, type Section, skip } from './finding.ts';
import { isLoopback } from './fixes.ts';
import { Prober } from './prober.ts';
import { checkReasoning, checkStreaming, checkStructured } from './reply-checks.ts';
import { ServerChecks } from './server-checks.ts';
import { isHttp, type Subject } from './subject.ts';
import { ToolChecks } from './tool-checks.ts';
import { checkWindow } from './window-check.ts';

const COSTS = 'This sends about 8 requests, 6,000 tokens in all, which a paid service will charge. --quick sends none.';

function checksOf(prober: Prober): Check[] {
  const { subject, isQuick } = prober;
  const tools = new ToolChecks(prober);
  const generating = (id: string, label: string, run: Check['run']): Check => ({
    id,
    label,
    limitMs: GENERATION_LIMIT_MS,
    run: isQuick ? () => skip('--quick generates nothing') : run,
  });
  const limitMs = isQuick ? QUICK_LIMIT_MS : GENERATION_LIMIT_MS;
  const window: Check = { id: 'window', label: 'window', limitMs, run: (signal) => checkWindow(prober, signal) };
  const common = [
    { ...generating('streaming', 'streaming', (signal) => checkStreaming(prober, signal)), isVital: true },
    generating('reasoning', 'reasoning', (signal) => checkReasoning(prober, signal)),
    generating('tool_calls', 'tool calls', (signal) => tools.single(signal)),
    generating('parallel_calls', 'parallel calls', (signal) => tools.parallel(signal)),
    generating('prefix_cache', 'prefix cache', (signal) => checkCache(prober, signal)),
  ];
  if (!isHttp(subject)) return [...embeddedChecks(subject), window, ...common];
  const server = new ServerChecks(subject, prober);
  return [
    ...server.vital,
    window,
    { id: 'tokenize', label: 'tokenize', limitMs: QUICK_LIMIT_MS, run: (signal) => server.tokenize(signal) },
    ...common,
    generating('vision', 'vision', (signal) => tools.vision(signal)),
    generating('structured_output', 'JSON schema', (signal) => checkStructured(prober, signal)),
  ];
}

export function modelSection(subject: Subject, isQuick: boolean): Section {
  const { model, roles } = subject;
  const prober = new Prober(subject, isQuick);
  // A short name such as `llama-server:ID` stands for several addresses.
  const where =
    model.wire === 'embedded'
      ? 'run by Oxbow'
      : !model.server && !model.name.includes('@') && viaSsh(model.baseUrl, model.ssh?.target);
  const mayCost = !isQuick && model.wire !== 'embedded' && Boolean(model.apiKey || !isLoopback(model));
  return {
    title: model.name,
    about: [roles.join(', '), where].filter(Boolean).join(' · ') || undefined,
    caution: mayCost ? COSTS : undefined,
    isOptional: !roles.includes('main'),
    checks: checksOf(prober),
    dispose: () => prober.dispose(),
  };
}
