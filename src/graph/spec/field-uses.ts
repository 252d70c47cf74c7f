// Finds the fields in an expression without parsing it, since a design may use another language.
import { type BareFields, contexts } from '../expression/compile.js';

const stringOrChain = /"(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)*'?|(\.\s*)?(\w[\w-]*(?:\.[\w-]+)*)(\s*\()?/gs;

/** Includes a name that is not declared but has a key taken from it, as only a field could. */
export function scanForFields(text: string, fields: BareFields): string[] {
  return [...text.matchAll(stringOrChain)].flatMap(([, dot, chain, call]) => {
    if (dot || !chain || /^\d/.test(chain)) return [];
    const [root = '', key] = chain.split('.', 2);
    if (call && key === undefined) return [];
    if (fields.has(root)) return root;
    if (call) return [];
    if (key === undefined) return root.split('-').filter((operand) => fields.has(operand));
    if (root === 'state') return key;
    return contexts.includes(root) || !/^[a-z]/.test(root) ? [] : root;
  });
}
