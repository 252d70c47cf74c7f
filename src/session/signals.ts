import type { StopSignal } from '../engine/ports.js';

/** Nodes have process groups of their own, so a closed terminal reaches them only through us. */
const stopSignals = {
  SIGINT: 'SIGINT',
  SIGTERM: 'SIGTERM',
  SIGHUP: 'SIGTERM',
  SIGQUIT: 'SIGTERM',
  // Windows' Ctrl+Break, which a runner sends there in place of SIGTERM.
  SIGBREAK: 'SIGTERM',
} as const;

/** Returns what stops the listening. */
export function onStopSignal(listener: (signal: StopSignal) => void): () => void {
  const handler = (received: keyof typeof stopSignals): void => listener(stopSignals[received]);
  for (const signal of Object.keys(stopSignals)) process.on(signal, handler);
  return () => Object.keys(stopSignals).forEach((signal) => process.off(signal, handler));
}
