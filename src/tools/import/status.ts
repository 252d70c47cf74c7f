// A job's status functions and step results, in terms of node statuses.
export const STATUS_FUNCTIONS = new Set(['success', 'failure', 'always', 'cancelled']);

export interface EarlierStep {
  node: string;
  /** `continue-on-error`. */
  forgiven: boolean;
}

const statusIs = (node: string, status: string) => `nodes.${node}.status == '${status}'`;

export function anyFailed(steps: EarlierStep[]): string {
  const tests = steps.filter(({ forgiven }) => !forgiven).map(({ node }) => statusIs(node, 'failed'));
  return tests.length > 0 ? `(${tests.join(' || ')})` : 'false';
}

/** For `finally`: the main steps were cut short, and not by a failure. */
export function wasCancelled(main: EarlierStep[], last: string | undefined): string {
  if (last === undefined) return 'false';
  return `((${statusIs(last, 'cancelled')} || ${statusIs(last, 'blocked')}) && !${anyFailed(main)})`;
}

export function stepResult({ node, forgiven }: EarlierStep, key: 'outcome' | 'conclusion'): string {
  const failed = forgiven && key === 'conclusion' ? 'success' : 'failure';
  const words = Object.entries({ succeeded: 'success', failed, cancelled: 'cancelled' });
  return `(${words.map(([status, word]) => `${statusIs(node, status)} && '${word}' || `).join('')}'skipped')`;
}
