import { counted } from '../../base/text.js';
import { printable } from '../../report/findings/findings.js';
import { someOf } from '../../report/markdown.js';
import type { Plan, PlannedLoop, PlannedNode } from './plan.js';

const verbs = { run: 'run', skip: 'skip', depends: 'maybe', handler: 'maybe', fail: 'FAIL' };

const dependence = (names: string[]) => names.length > 0 && `depends on ${someOf(names, 10)}`;

function stepLine(step: PlannedNode, width: number): string {
  const notes = [
    step.gate && 'gate',
    step.side_effects.length > 0 && `side effects: ${step.side_effects.join(', ')}`,
    step.items !== null && counted(step.items, 'item'),
    step.outcome === 'handler' && 'only if something goes wrong',
    dependence(step.depends_on),
    step.reason,
  ];
  return `  ${verbs[step.outcome].padEnd(5)}  ${step.node.padEnd(width)}  ${notes.filter(Boolean).join('; ')}`.trimEnd();
}

function loopLine({ loop, nodes, exit_when, depends_on, max_iterations }: PlannedLoop): string {
  const notes = [
    `repeats ${someOf(nodes, 10)} until ${exit_when ?? 'its exit_when holds'}`,
    max_iterations !== null && `max_iterations ${max_iterations}`,
    dependence(depends_on),
  ];
  return `  loop   ${loop}: ${notes.filter(Boolean).join('; ')}`;
}

export function planAsText({ name, steps, loops }: Plan): string {
  const width = steps.reduce((widest, { node }) => Math.max(widest, Math.min(node.length, 40)), 0);
  return [
    `Dry run of ${name}, supposing that nodes succeed, gates are approved and loops exit:`,
    ...steps.map((step) => stepLine(step, width)),
    ...loops.map(loopLine),
    'Nothing was run.',
  ]
    .map(printable)
    .join('\n');
}
