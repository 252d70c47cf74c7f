// Finds the commands in what a person wrote.
import MarkdownIt from 'markdown-it';

const VERBS = ['approve', 'reject', 'abort', 'retry', 'assume-done'] as const;
export type Verb = (typeof VERBS)[number];

export interface Command {
  verb: Verb;
  /** Counts from 1. */
  line: number;
  /** `gate` or `name/gate`, in lower case. Absent from a bare command. */
  target?: string;
  /** In lower case. */
  commit?: string;
  /** In the order written. Only an approval has any. */
  fields: [name: string, value: string][];
  /** The rest of the line, as typed. */
  reason: string | null;
  /** Set on what was meant as a command but is not one: a sentence that says what is wrong with it. */
  nearMiss?: string;
  /** Set on `/approve cancel` and `/approve GATE cancel`, which take an approval back. */
  withdraws?: boolean;
}

const COMMAND = new RegExp(`^ {0,3}/(${VERBS.join('|')})(?=\\s|$)`, 'i');
const TARGET = /^([^\s=]+)(?:\s+|$)/;
const COMMIT = /^`?([0-9a-f]{7,40})`?[.,:;!]?(?:\s+|$)/i;
const FIELD = /^([A-Za-z_][\w-]*)=(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|“([^”]*)”|(?!["'“])(\S*))(?:\s+|$)/;

const FLAG = '\uE000';
const FLAG_OR_MARKUP = /\uE000(\d+)\uE000|<!--[^]*?(?:-->|$)|<(\/?)([a-z][a-z0-9-]*)[^>]*(?:>|$)/gi;
const QUOTING = new Set(['blockquote', 'q', 'pre', 'code', 'script', 'style', 'textarea']);
// An entity could spell the flag.
const markdown = new MarkdownIt({ html: true }).disable('entity');

export function parseCommands(body: string): Command[] {
  const lines = body.replace(/^\uFEFF|\uE000/g, '').split(/\r\n?|\n/);
  if (!lines.some((line) => COMMAND.test(line))) return [];
  const spoken = spokenLines(lines);
  return lines.flatMap((text, index) => (spoken.has(index) ? (readCommand(text, index + 1) ?? []) : []));
}

/** Inline tokens have no positions, so each candidate line is flagged and then looked for in the rendered page. */
function spokenLines(lines: readonly string[]): Set<number> {
  const flagged = lines.map((line, index) => line.replace(COMMAND, `$&${FLAG}${index}${FLAG}`));
  const spoken = new Set<number>();
  const open: string[] = [];
  for (const [, index, slash, tag] of markdown.render(flagged.join('\n')).matchAll(FLAG_OR_MARKUP)) {
    if (index !== undefined && open.length === 0) spoken.add(Number(index));
    const element = tag?.toLowerCase() ?? '';
    if (!QUOTING.has(element)) continue;
    if (!slash) open.push(element);
    else if (open.includes(element)) open.length = open.lastIndexOf(element);
  }
  return spoken;
}

function readCommand(text: string, line: number): Command | undefined {
  let rest = text.replace(/<!--.*?(?:-->|$)/g, ' ');
  const take = (pattern: RegExp) => {
    const match = pattern.exec(rest);
    if (match) rest = rest.slice(match[0].length).trim();
    return match;
  };
  const word = take(COMMAND)?.[1]?.toLowerCase();
  const verb = VERBS.find((known) => known === word);
  if (!verb) return undefined;
  const target = take(TARGET)?.[1]
    ?.toLowerCase()
    .replace(/(?<=.)[.,:;!]$/, '');
  const commit = take(COMMIT)?.[1]?.toLowerCase();
  const fields: Command['fields'] = [];
  for (let field; verb === 'approve' && (field = take(FIELD));) {
    const [, name = '', double, single, curly, plain = ''] = field;
    fields.push([name, double?.replace(/\\(["\\])/g, '$1') ?? single ?? curly ?? plain]);
  }
  return { verb, line, target, commit, fields, reason: rest || null };
}

/** A run's name as one word that can be typed: "Deploy (eu, 20)" is `deploy-eu-20`. */
export function slug(name: string): string {
  const words = name.toLowerCase().match(/[\p{L}\p{M}\p{N}_.+#]+/gu);
  return words?.join('-') ?? 'run';
}
