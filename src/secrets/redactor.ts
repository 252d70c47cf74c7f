import { isObject, type Json } from '../graph/json.js';
import { formsOf, linesOf } from './forms.js';

const MASK = '***';
/** Masking a number such as 1 would shred all output. */
const SHORTEST_NUMBER = 4;

type Span = [start: number, end: number];

/** Knows every secret of a run, and takes them out of text. */
export class Redactor {
  private readonly secrets = new Set<string>();
  private readonly forms = new Set<string>();
  private readonly fields = new Set<string>();
  /** The secrets that no journal holds yet: true for those that it must, false for those that it need not unless it shows them. */
  private readonly unstored = new Map<string, boolean>();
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
    if (this.unstored.has(secret)) this.unstored.set(secret, true);
  }

  /** Takes a secret from a journal. */
  addStored(secret: string): void {
    this.addText(secret);
    this.unstored.delete(secret);
  }

  /** What must be stored along with this JSON text, so that a later process can redact it. Gives each secret once. */
  secretsToStore(jsonText: () => string): string[] {
    if (this.unstored.size === 0) return [];
    const text = jsonText();
    const isShown = (secret: string) =>
      formsOf(secret).some((form) => text.includes(JSON.stringify(form).slice(1, -1)));
    const secrets = [...this.unstored]
      .filter(([secret, must]) => must || isShown(secret))
      .map(([secret]) => secret);
    for (const secret of secrets) this.unstored.delete(secret);
    return secrets;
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
    this.unstored.set(secret, false);
    for (const form of formsOf(secret)) {
      this.forms.add(form);
      this.longestForm = Math.max(this.longestForm, form.length);
    }
    for (const line of linesOf(secret)) this.onAdd?.(line);
  }

  /** Every occurrence of every form, overlapping ones included, by where it starts. */
  private find(text: string): Span[] {
    const spans: Span[] = [];
    for (const form of this.forms) {
      for (let at = text.indexOf(form); at !== -1; at = text.indexOf(form, at + 1)) {
        spans.push([at, at + form.length]);
      }
    }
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
