import { isObject, type Json } from '../graph/json.js';
import { formsOf, linesOf } from './forms.js';
import { Needles } from './needles.js';

const MASK = '***';
/** Masking a number such as 1 would shred all output. */
const SHORTEST_NUMBER = 4;

type Span = [start: number, end: number];

/** Knows every secret of a run, and takes them out of text. */
export class Redactor {
  private readonly secrets = new Set<string>();
  private readonly forms = new Needles();
  private readonly fields = new Set<string>();
  /** The secrets that no journal holds yet. It need not hold one unless it shows it, or the secret is `due`. */
  private readonly unstored = new Set<string>();
  private readonly due = new Set<string>();
  /** The forms as JSON spells them, and the secrets that each belongs to. */
  private readonly jsonForms = new Needles();
  private readonly owners = new Map<string, string[]>();
  private longestForm = 0;

  /** `onAdd` hears of each new secret, a line at a time. */
  constructor(private readonly onAdd?: (secret: string) => void) {}

  /** Takes a secret, or a value whose strings and numbers are all secret. */
  add(value: Json): void {
    const pending = [value];
    for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
      if (typeof next === 'string') this.addText(next);
      else if (typeof next === 'number' && String(next).length >= SHORTEST_NUMBER) this.addText(String(next));
      else if (typeof next === 'object' && next) for (const child of Object.values(next)) pending.push(child);
    }
  }

  /** Takes a value from `::add-mask::`, which a later process could learn in no other way. */
  addMask(secret: string): void {
    this.addText(secret);
    if (this.unstored.has(secret)) this.due.add(secret);
  }

  /** Takes a secret from a journal. */
  addStored(secret: string): void {
    this.addText(secret);
    this.unstored.delete(secret);
  }

  /** What must be stored along with this JSON text, so that a later process can redact it. Gives each secret once. */
  secretsToStore(jsonText: () => string): string[] {
    if (this.unstored.size === 0) return [];
    const shown = new Set<string>();
    this.jsonForms.search(jsonText(), (form) => shown.add(form));
    const secrets = [...this.due, ...[...shown].flatMap((form) => this.owners.get(form) ?? [])];
    this.due.clear();
    for (const form of shown) this.owners.delete(form);
    return secrets.filter((secret) => this.unstored.delete(secret));
  }

  /** A sensitive field is masked whole wherever JSON names it, since its keys and flags cannot be found as text. */
  addField(name: string): void {
    this.fields.add(name.toLowerCase());
  }

  /** The value that stands under `key`, which may be a read such as `state.login.user`. */
  member(key: string, value: Json): Json {
    const isSensitive = key.split('.').some((part) => this.fields.has(part.toLowerCase()));
    return isSensitive ? MASK : this.json(value);
  }

  text(text: string): string {
    return masked(text, this.find(text));
  }

  /** A number that shows a secret becomes a string. */
  json<T extends Json>(value: T): T {
    return this.forms.size + this.fields.size === 0 ? value : (this.copy(value) as T);
  }

  /** Splits text that will go on into a redacted head, and the raw rest in which a secret may yet be completed. */
  split(text: string): [head: string, rest: string] {
    const spans = this.find(text);
    const settled = Math.max(0, text.length - this.longestForm);
    let cut = spans.find(([start, end]) => start < settled && end > settled)?.[0] ?? settled;
    if (/[\uD800-\uDBFF]/.test(text.charAt(cut - 1))) cut -= 1;
    const before = spans.filter(([start]) => start < cut);
    return [masked(text.slice(0, cut), before), text.slice(cut)];
  }

  private addText(secret: string): void {
    if (secret.trim() === '' || this.secrets.has(secret)) return;
    this.secrets.add(secret);
    this.unstored.add(secret);
    for (const form of formsOf(secret)) {
      this.forms.add(form);
      this.noteOwner(JSON.stringify(form).slice(1, -1), secret);
      this.longestForm = Math.max(this.longestForm, form.length);
    }
    for (const line of linesOf(secret)) this.onAdd?.(line);
  }

  private noteOwner(jsonForm: string, secret: string): void {
    const owners = this.owners.get(jsonForm) ?? [];
    owners.push(secret);
    this.owners.set(jsonForm, owners);
    this.jsonForms.add(jsonForm);
  }

  /** Every occurrence of every form, overlapping ones included, by where it starts. */
  private find(text: string): Span[] {
    const spans: Span[] = [];
    this.forms.search(text, (form, at) => spans.push([at, at + form.length]));
    return spans.sort((a, b) => a[0] - b[0]);
  }

  private copy(value: Json): Json {
    if (typeof value === 'string') return this.text(value);
    if (typeof value === 'number') {
      const shown = this.text(String(value));
      return shown === String(value) ? value : shown;
    }
    if (Array.isArray(value)) return value.map((item) => this.copy(item));
    if (!isObject(value)) return value;
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [this.text(key), this.member(key, item)]),
    );
  }
}

function masked(text: string, spans: readonly Span[]): string {
  let shown = '';
  let covered = 0;
  for (const [start, end] of spans) {
    if (start >= covered) shown += text.slice(covered, start) + MASK;
    covered = Math.max(covered, end);
  }
  return shown + text.slice(covered);
}
