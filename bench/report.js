import os from 'node:os';

export const count = (number) => Math.round(number).toLocaleString('en-US');

export function duration(ms) {
  return ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(2)} s`;
}

/** Laid out as Prettier would, so that it can be pasted into the docs. */
export function printTable(head, rows) {
  const widths = head.map((_, column) => Math.max(3, ...[head, ...rows].map((row) => row[column].length)));
  const line = (row) => `| ${row.map((cell, column) => cell.padEnd(widths[column])).join(' | ')} |`;
  console.log(`${[head, widths.map((width) => '-'.repeat(width)), ...rows].map(line).join('\n')}\n`);
}

export function printMachine(versions) {
  const hardware = `${os.availableParallelism()} cores of ${os.cpus()[0].model.trim()}`;
  const memory = `${Math.round(os.totalmem() / 2 ** 30)} GiB`;
  const system = `${os.type()} ${/^[\d.]*\d/.exec(os.release())}`;
  console.log(
    `${hardware}, ${memory}, ${system}. ${[`Node ${process.versions.node}`, ...versions].join(', ')}.`,
  );
}
