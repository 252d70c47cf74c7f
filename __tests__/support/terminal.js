import { programPath } from './workspace.js';

/** util-linux's `script` gives a program a terminal, so these tests need Linux. */
export const terminalTest = process.platform === 'linux' ? test : test.skip;

/** Starts the CLI on a terminal. `type` sends it keys. */
export function onTerminal(workspace, args, env) {
  const command = `exec "${process.execPath}" "${programPath('cli')}" ${args}`;
  const running = workspace.spawn(
    'script',
    ['-qec', command, '/dev/null'],
    { TERM: 'xterm', ...env },
    'pipe',
  );
  return Object.assign(running, { type: (keys) => running.child.stdin.write(keys) });
}
