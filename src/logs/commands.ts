// Workflow commands: the lines of a job's output that GitHub's runner obeys.

/** The runner skips white space before `::`, and its comparison may ignore invisible characters. */
const COMMAND_START = /(^|[\r\n])((?:(?![\r\n])[\s\p{Cc}\p{Cf}])*)::/gu;
const ANNOTATION = /^[ \t]*::(error|warning|notice)( .*)?::/i;
const MASK_LINE = /(?<=^|\n)[ \t]*(?:::add-mask::|##\[add-mask\])([^\n]*)\n?/gi;

/** Makes text safe to print in a job: the runner finds no command in it. */
export function disarm(text: string): string {
  const safe = disarmBrackets(text);
  return safe.includes('::') ? safe.replace(COMMAND_START, '$1$2: :') : safe;
}

/** The runner obeys this older syntax anywhere in a line. */
export function disarmBrackets(text: string): string {
  return text.replaceAll('##[', '## [');
}

export function isAnnotation(line: string): boolean {
  return ANNOTATION.test(line);
}

/** Removes the `::add-mask::` lines, and hands over their values. */
export function takeMasks(lines: string, onMask: (secret: string) => void): string {
  if (!lines.includes('::') && !lines.includes('##[')) return lines;
  return lines.replace(MASK_LINE, (_line, value: string) => {
    // A shell's echo does not escape its value, and @actions/core does.
    onMask(value);
    onMask(value.replace(/%(0D|0A|25)/g, decodeURIComponent));
    return '';
  });
}
