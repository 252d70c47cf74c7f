/** Parses `name=value` lines and `name<<DELIMITER` blocks, as in $GITHUB_OUTPUT. `file` names it in errors. */
export function parseKeyValues(text: string, file: string): Record<string, string> {
  const lines = text.split(/\r?\n/);
  const values = new Map<string, string>();
  for (let index = 0; index < lines.length; index++) {
    const line = lines[index] ?? '';
    if (line.trim() === '') continue;
    const malformed = (cause: string) => new Error(`line ${index + 1} of $${file} ${cause}`);

    // The line is not quoted: it may be part of a secret.
    const separator = /=|<</.exec(line);
    if (!separator) {
      throw malformed('is not name=value; write a value of several lines as name<<EOF, the lines, then EOF');
    }
    const name = line.slice(0, separator.index);
    const rest = line.slice(separator.index + separator[0].length);
    if (name === '') throw malformed(`has no name before "${separator[0]}"`);
    if (separator[0] === '=') {
      values.set(name, rest);
      continue;
    }

    if (rest === '') throw malformed('has no delimiter after "<<"');
    const end = lines.indexOf(rest, index + 1);
    if (end === -1) throw malformed(`starts "${name}", but no line holds only its delimiter "${rest}"`);
    values.set(name, lines.slice(index + 1, end).join('\n'));
    index = end;
  }
  return Object.fromEntries(values);
}
