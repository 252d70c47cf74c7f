// Parsers for option values.
import { InvalidArgumentError } from 'commander';

export type Pairs = [key: string, value: string][];

export function addPair(text: string, earlier: Pairs = []): Pairs {
  const [, key, value] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (key === undefined || value === undefined) throw new InvalidArgumentError('Write it as NAME=VALUE.');
  if (earlier.some(([given]) => given === key)) throw new InvalidArgumentError(`"${key}" is given twice.`);
  return [...earlier, [key, value]];
}

export function addName(name: string, earlier: string[] = []): string[] {
  return [...earlier, name];
}

export function positiveInteger(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('It must be a whole number of 1 or more.');
  return Number(text);
}
