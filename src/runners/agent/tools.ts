// An agent's tools: declares them to the model, checks each call's arguments, runs it, and reports the result.
import { type ToolResultPart, type ToolSet, jsonSchema } from 'ai';
import { describeThrown, tryOrUndefined } from '../../base/errors.js';
import type { Json } from '../../base/json.js';
import { TOO_LONG } from '../../base/numbers.js';
import { compileSchema } from '../../graph/json-schema.js';
import type { FunctionBody } from '../../graph/kinds/function.js';
import type { AgentBody, AgentTool, ShellBody } from '../../graph/model.js';
import type { Redactor } from '../../secrets/redactor.js';
import type { TokenMeter, ToolLauncher, Transcript } from './attempt.js';
import type { Reply } from './reply.js';

type ToolCall = Reply['toolCalls'][number];

/** If a tool prints more characters than this, the model gets only the start and the end. */
const LONGEST_RESULT = 48 * 1024;
const KEPT_START = 32 * 1024;

export interface ToolContext {
  body: AgentBody;
  launch: ToolLauncher;
  meter: TokenMeter;
  redactor: Redactor;
  signal: AbortSignal;
  transcript: Transcript;
  /** Called before a tool runs, but not for a call that is refused. */
  onToolStart(): void;
}

interface ToolResult {
  printed?: string;
  failure?: string;
}

/** The tools are declared without `execute`, because the SDK would run all of a turn's calls at once. */
export function declaredTools({ body, redactor }: ToolContext): ToolSet {
  const declare = ({ description, parameters }: AgentTool) => ({
    description: description && redactor.text(description),
    inputSchema: jsonSchema(redactedSchema(parameters, redactor) as object),
  });
  const tools = Object.fromEntries(Array.from(body.tools, ([name, tool]) => [name, declare(tool)]));
  // The SDK looks up whatever name the model gives, which may be "constructor".
  return Object.setPrototypeOf(tools, null) as ToolSet;
}

/** Redacts only the schema's strings, so that a property named after a sensitive field keeps its schema. */
export function redactedSchema(schema: Json, redactor: Redactor): Json {
  const redact = (_key: string, value: Json) => (typeof value === 'string' ? redactor.data(value) : value);
  return JSON.parse(JSON.stringify(schema, redact)) as Json;
}

async function runScript(
  body: ShellBody,
  args: string,
  { launch, meter, redactor }: ToolContext,
): Promise<ToolResult> {
  let start = '';
  let length = 0;
  const {
    failure,
    usage,
    log: end = '',
  } = await launch(body, args, (lines) => {
    length += lines.length;
    if (start.length < LONGEST_RESULT) start += lines;
  }).result;
  if (usage) meter.add(usage);
  // The text is redacted again, in case the tool added a mask after printing it.
  start = redactor.text(start);
  if (length <= LONGEST_RESULT) return { failure, printed: start };
  return { failure, printed: joinEnds(start, end, length) };
}

function joinEnds(start: string, end: string, length: number): string {
  const gap = `\n[The middle is left out: it printed ${length} characters.]\n`;
  return (
    start.slice(0, KEPT_START).replace(/[\uD800-\uDBFF]$/, '') + gap + end.replace(/^[\uDC00-\uDFFF]/, '')
  );
}

/** Never throws. The tool has done its work, and a model that heard of a failure would call it again. */
function describeResult(value: unknown): string {
  if (typeof value === 'string') return value;
  const withDigits = (_key: string, one: unknown) => (typeof one === 'bigint' ? String(one) : one);
  return (
    tryOrUndefined(() => JSON.stringify(value, withDigits) ?? '') ??
    'The tool succeeded, but its result cannot be written as JSON.'
  );
}

/** Calls a program's function, or a server's tool. Neither can be killed, so a stop leaves the call behind. */
async function callFunction(
  body: FunctionBody,
  args: Json,
  { redactor, signal }: ToolContext,
): Promise<ToolResult> {
  const call = body.call as (args: Json, signal: AbortSignal) => unknown;
  const fit = (whole: string) => {
    const text = redactor.text(whole);
    return text.length <= LONGEST_RESULT
      ? text
      : joinEnds(text, text.slice(KEPT_START - LONGEST_RESULT), text.length);
  };
  let leave = () => {};
  const stopped = new Promise<void>((resolve) => signal.addEventListener('abort', (leave = () => resolve())));
  try {
    const value = await Promise.race([call(args, signal), stopped]);
    signal.throwIfAborted();
    return { printed: fit(describeResult(value)) };
  } catch (error) {
    signal.throwIfAborted();
    return { failure: fit(describeThrown(error)) };
  } finally {
    signal.removeEventListener('abort', leave);
  }
}

/** The SDK has parsed the arguments already, so the digits of a long id are gone. */
function mayBeRounded(value: Json): boolean {
  if (typeof value === 'number') return Math.abs(value) > Number.MAX_SAFE_INTEGER;
  return typeof value === 'object' && value !== null && Object.values(value).some(mayBeRounded);
}

async function callTool({ toolName, input, invalid }: ToolCall, context: ToolContext): Promise<ToolResult> {
  const { tools } = context.body;
  const tool = tools.get(toolName);
  if (!tool)
    return { failure: `there is no such tool; the tools are: ${[...tools.keys()].join(', ') || 'none'}` };
  if (invalid) return { failure: 'its arguments are not valid JSON' };
  const problem = !tool.checksOwnArguments && compileSchema(tool.parameters)(input as Json);
  if (problem) return { failure: `its arguments break its schema: ${problem}` };
  if (mayBeRounded(input as Json))
    return { failure: `a number in its arguments ${TOO_LONG}; give it as a string` };
  context.onToolStart();
  // The function gets a copy, since the conversation keeps the arguments.
  return tool.body.kind === 'function'
    ? callFunction(tool.body, structuredClone(input as Json), context)
    : runScript(tool.body, JSON.stringify(input), context);
}

/** Runs one tool call. A failure is reported to the model, and does not fail the node. */
export async function answerToolCall(call: ToolCall, context: ToolContext): Promise<ToolResultPart> {
  const { transcript, redactor } = context;
  const { toolCallId, toolName } = call;
  const label = `tool ${transcript.excerpt(toolName)}`;
  transcript.say(`${label} ${transcript.quote(JSON.stringify(call.input))}`);
  const { failure, printed = '' } = await callTool(call, context);
  transcript.say(
    failure
      ? `${label} failed: ${transcript.quote(failure)}`
      : `${label} printed ${printed.length} characters`,
  );
  const output: ToolResultPart['output'] = failure
    ? { type: 'error-text', value: `The tool failed: ${redactor.text(failure)}\n${printed}` }
    : { type: 'text', value: printed.trim() ? printed : 'The tool succeeded, and printed nothing.' };
  return { type: 'tool-result', toolCallId, toolName, output };
}
