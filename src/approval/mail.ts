// Tells what a person typed from what their mail client appended, or what they copied from us without quoting it.
// These rules only ever keep a line from counting as a command. They never make one.

/**
 * Where a line of a comment comes from.
 * - `typed`: the person wrote it.
 * - `trailing`: it is below a signature or a copy of our text, where the person may have gone on writing.
 * - `forwarded`: it is below the start of another mail.
 * - `ours`: it is one of the commands that our own request or reply suggests.
 */
type LineSource = 'typed' | 'trailing' | 'forwarded' | 'ours';

/** Only this much of a line is examined. That is enough for every pattern below, and keeps them quick. */
const SIGN_LENGTH = 300;
/** Mail clients wrap a long sentence over as many lines as this. */
const WRAPPED_LINES = 3;
const HEADER_LINES = 5;

const pattern = (source: string) => new RegExp(source.replace(/\n */g, ''), 'iu');

const SEPARATOR = pattern(String.raw`^(?:_{20,}$|begin forwarded message|[-_=—]{2,} ?(?:
  (?:original|forwarded|replied) ?(?:message|mail|e-mail)|original\b|reply above|
  (?:ursprüngliche|weitergeleitete|original)[ -]?nachricht|message (?:d['’]origine|original|transféré)|
  (?:mensaje|mensagem|messaggio) (?:original|reenviado|encaminhada|inoltrato)|oorspronkelijk bericht|
  ursprungligt meddelande|oprindelig|opprinnelig|alkuperäinen viesti|(?:oryginalna )?wiadomość|původní|
  (?:исходное|пересылаемое) сообщение|原始邮件|原始郵件|回复的原邮件|元のメッセージ|원본 (?:메시지|메일)))`);
const FROM =
  pattern(String.raw`^\**(?:from|von|de|da|van|från|fra|od|lähettäjä|от|发件人|寄件者|差出人|보낸 ?사람)
  \** ?[:：]`);
const DATE_OR_SUBJECT = pattern(String.raw`^\**(?:sent|date|subject|gesendet|datum|betreff|envoyé|objet|
  enviad[oa](?: el| em)?|fecha|asunto|assunto|data|inviato|oggetto|verzonden|onderwerp|skickat|ämne|sendt|emne|
  lähetetty|aihe|wysłano|temat|отправлено|тема|发送时间|主题|主旨|送信日時|件名|보낸 날짜|제목)\** ?[:：]`);
const WROTE = pattern(String.raw`(?:wrote|writes|schrieb|a écrit|escribió|escreveu|ha scritto|schreef|skrev|
  kirjoitti|napisał|pisze|napsal|yazdı|пишет|писал|写道|寫道|のメッセージ|書きました|작성)`);
const ENDS_WITH_ADDRESS = /@[^\s@]+ ?> ?[:：]$/;
const DATE_OR_ADDRESS = /\d{4}|\d:\d\d|\d[./]\d+[./]\d|\S@|\[bot\]/;
const NOTIFICATION = pattern(String.raw`^(?:reply to this email directly|you are receiving this because|
  \S+ left a comment \(\S+#\d+\))`);
const SIGNATURE = pattern(String.raw`^(?:--$|sent from (?:my|mail|outlook|yahoo|proton)|get outlook for|
  von meinem .+ gesendet|envoyé de mon|enviado (?:desde mi|do meu)|inviato da|verstuurd vanaf)`);

// Requests stay on their threads, so keep these patterns for every wording that a release has posted.
const OUR_INSTRUCTION = pattern(String.raw`(?:to approve, (?:comment|submit a review that says)|
  to reject, with a reason after it if you like|and should run again, comment|
  and the run should go on without it):`);
const OUR_REPLY = /^\W{0,3}[\w-]+\b.{0,100}, your (?:comment|review) (?:does not count|is noted)\b/;
const OUR_HEADLINE = /^\S.* \/ \S+: \S/;
const OUR_COMMIT = /^[-*•·\s]*Commit:\** \W?[0-9a-f]{7}/;
const OUR_MARKER = /^<!-- graphgate[:-]/;

const isQuoted = (line: string) => line.startsWith('>');
const isFence = (line: string) => /^(?:```|~~~)[`~]*\w*$|^text$/.test(line);
const looksLikeCommand = (line: string) => /^`*\/[a-z]/i.test(line);

/** Returns the source of each line. Lines quoted with `>` are left to the Markdown parser. */
export function lineSources(comment: readonly string[]): LineSource[] {
  const lines = comment.map((line) => line.trim().slice(0, SIGN_LENGTH));
  const lastCommit = lines.findLastIndex((line) => OUR_COMMIT.test(line));
  const introducesQuote = quoteIntroductions(lines);
  let source: LineSource = 'typed';
  let isInReply = false;
  let isCommandOurs = false;
  let suggestedVerb: string | undefined;
  let recent: string[] = [];

  return lines.map((line, index): LineSource => {
    if (line === '' || isFence(line) || isQuoted(line)) {
      recent = [];
      if (isQuoted(line)) isCommandOurs = false;
      return source;
    }
    if (looksLikeCommand(line)) {
      // A reply may suggest one command for several gates. Another verb is the person's own.
      const [verb] = line.split(' ');
      if (isCommandOurs) suggestedVerb = verb;
      const result = isCommandOurs || (isInReply && verb === suggestedVerb) ? 'ours' : source;
      recent = [];
      isCommandOurs = false;
      return result;
    }
    recent = [...recent, line].slice(-WRAPPED_LINES);
    const sentence = recent.join(' ');
    const mail = introducesQuote[index] ? undefined : mailStart(lines, index, sentence);
    const isInstruction = OUR_INSTRUCTION.test(sentence);
    isInReply = OUR_REPLY.test(line) || (isInReply && !mail && !SIGNATURE.test(line));
    isCommandOurs = isInReply || (isInstruction && line.endsWith(':'));
    const isRequest = OUR_MARKER.test(line) || (index < lastCommit && OUR_HEADLINE.test(line));
    const isOurs = isInstruction || isInReply || isRequest;
    if (source !== 'forwarded') source = mail ?? (isOurs || SIGNATURE.test(line) ? 'trailing' : source);
    // Some clients put a command on the same line as the sentence before it.
    return isInstruction || isInReply ? 'ours' : source;
  });
}

/** Says what follows if another mail starts at this line. `sentence` is the line with those wrapped before it. */
function mailStart(lines: readonly string[], index: number, sentence: string): LineSource | undefined {
  const line = lines[index] ?? '';
  if (SEPARATOR.test(line) || NOTIFICATION.test(line)) return 'forwarded';
  if (FROM.test(line)) {
    const headers = lines.slice(index + 1, index + 1 + HEADER_LINES);
    if (/\S@|\[bot\]/.test(line) || headers.some((next) => DATE_OR_SUBJECT.test(next))) return 'forwarded';
  }
  if (ENDS_WITH_ADDRESS.test(sentence)) return 'forwarded';
  if (!/[:：]$|wrote ?-+$/.test(line) || !WROTE.test(sentence)) return undefined;
  // Without a date or an address, "Bob wrote:" may be the person's own sentence.
  return DATE_OR_ADDRESS.test(sentence) ? 'forwarded' : 'trailing';
}

/** Marks the lines that only headers separate from a quote. A quote shows where it ends, so typing can resume. */
function quoteIntroductions(lines: readonly string[]): boolean[] {
  let isQuoteNext = false;
  return lines
    .toReversed()
    .map((line) => {
      const result = isQuoteNext;
      const isHeader = FROM.test(line) || DATE_OR_SUBJECT.test(line) || /^\**(?:to|cc)\**:/i.test(line);
      if (line !== '' && !isHeader) isQuoteNext = isQuoted(line);
      return result;
    })
    .reverse();
}
