/** `"a", "b" and "c"`, kept short however many there are. */
export function quotedList(names: readonly string[], mostNames = 5): string {
  const shown = names.slice(0, mostNames).map((name) => `"${name}"`);
  if (names.length > mostNames) shown.push(`${names.length - mostNames} more`);
  const last = shown.pop() ?? '';
  return shown.length > 0 ? `${shown.join(', ')} and ${last}` : last;
}

export function describeFailure(
  node: string,
  status: 'failed' | 'rejected' | 'expired',
  reason: string,
): string {
  return `"${node}" ${{ failed: 'failed: ', rejected: 'was ', expired: '' }[status]}${reason}`;
}
