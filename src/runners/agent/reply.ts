// Reads one reply of a model: what it cost, whether it is whole, its answer, and how to send it back.
import type { GenerateTextResult, ModelMessage, ToolSet } from 'ai';
import { type Json, type JsonObject, parseKeepingDigits } from '../../base/json.js';
import type { Usage } from '../../engine/ports.js';
import { compileSchema, withDeclaredNumbers } from '../../graph/json-schema.js';
import { checkNesting } from '../attempt-files.js';
import type { Transcript } from './attempt.js';
import { hasThinkingTag, withoutThinking } from './thinking.js';

export type Reply = Pick<
  GenerateTextResult<ToolSet, never>,
  | 'content'
  | 'text'
  | 'reasoningText'
  | 'toolCalls'
  | 'finishReason'
  | 'rawFinishReason'
  | 'usage'
  | 'request'
  | 'response'
>;

const BYTES_PER_TOKEN = 4;
const FENCED = /^[ \t]*```(?:json)?[ \t]*\r?\n(.*?)^[ \t]*```[ \t]*\r?$/gims;
/**
 * The start of an object, or of a list of strings or objects, as JSON, JavaScript or Python writes it. Brackets right
 * after a name are an index, and a brace after `$` starts a variable.
 */
const JSON_START = /(?<!\$)\{\s*(?:["'}]|[\p{L}\d_$-]+\s*:)|(?<![\w\])])\[\s*["'{]/u;
/** The start of any other list. Prose has these too, as in "[1]", so one counts only beside a block that is a list. */
const LIST_START = /(?<![\w\])])\[(?:\]|\s*(?:[-\d[]|(?:true|false|null)\b))/;
const UNFINISHED = ['incomplete', 'failed', 'cancelled', 'in_progress', 'queued'];
const REASONING_FIELDS = ['reasoning_content', 'reasoning', 'reasoning_details'];

function estimate(value: unknown): number {
  const text = typeof value === 'string' ? value : JSON.stringify(value ?? '');
  return Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN);
}

/** Estimates the counts that the server leaves out, or else a token budget would never run out. */
export function measureUsage({ usage, request, response }: Reply): Usage & { estimated: boolean } {
  const { inputTokens: input = 0, outputTokens = 0, raw } = usage;
  // Some servers count a model's thinking only in the total.
  const total = typeof raw?.total_tokens === 'number' ? raw.total_tokens : 0;
  const output = Math.max(outputTokens, input > 0 ? total - input : 0);
  const estimated = input <= 0;
  return {
    input_tokens: estimated ? estimate(request.body) : input,
    output_tokens: estimated && output <= 0 ? estimate(response.messages) : output,
    estimated,
  };
}

/** What the SDK does not pass on of a reply. `choices` is from chat completions, the rest from the Responses API. */
interface ReplyBody {
  choices?: { message?: JsonObject; error?: Json }[];
  status?: string;
  output?: { type: string; status?: string }[];
}

const bodyOf = ({ response }: Reply) => (response.body ?? {}) as ReplyBody;

/** Returns the message as a chat completions server sent it. The other APIs have none. */
function chatMessageIn(reply: Reply): JsonObject | undefined {
  return bodyOf(reply).choices?.[0]?.message;
}

export function checkComplete(reply: Reply, transcript: Transcript): void {
  const { finishReason, rawFinishReason } = reply;
  const cause = transcript.excerpt(rawFinishReason ?? '');
  // The SDK passes a refusal off as ordinary text.
  const refusal =
    chatMessageIn(reply)?.refusal ?? (finishReason === 'content-filter' && !cause && reply.text);
  if (refusal && typeof refusal === 'string')
    throw new Error(`the model refused: ${transcript.quote(refusal)}`);
  if (finishReason === 'length') throw new Error(`the reply was cut short at a token limit (${cause})`);
  if (finishReason === 'content-filter') throw new Error(`the reply was filtered or refused (${cause})`);
  // A server that cannot parse a call may drop it, and the text before the call is no answer.
  if (finishReason === 'tool-calls' && reply.toolCalls.length === 0)
    throw new Error(`the reply ends with a call to a tool (${cause}), but the server sent no call`);
  // A server may give no reason. One that we do not know, such as "error" or "abort", is not taken for success.
  const isWhole =
    finishReason === 'stop' || finishReason === 'tool-calls' || /^(eos|eos_token|stop|)$/i.test(cause);
  if (!isWhole || cause === 'pause_turn') throw new Error(`the reply was cut short (${cause})`);
  // The SDK reads only the details that the Responses API gives for a status, and a server may give none.
  const body = bodyOf(reply);
  const items = Array.isArray(body.output) ? body.output.filter(({ type }) => type === 'message') : [];
  const unfinished = [body, ...items].find(({ status = '' }) => UNFINISHED.includes(status));
  if (unfinished) throw new Error(`the reply was cut short (${unfinished.status})`);
  const error = body.choices?.[0]?.error;
  if (error) throw new Error(`the reply was cut short: ${transcript.quote(JSON.stringify(error))}`);
}

/**
 * Returns the reply as messages for the next call. The SDK would send all reasoning of chat completions back as
 * `reasoning_content`, which DeepSeek needs and Groq refuses, so each server gets the fields that it sent itself.
 */
export function replay(reply: Reply): ModelMessage[] {
  // The SDK adds tool results of its own for calls that it cannot parse.
  const messages = reply.response.messages.filter((message) => message.role === 'assistant');
  const sent = chatMessageIn(reply);
  if (!sent) return messages;
  const fields = Object.entries(sent).filter(([name, value]) =>
    name === 'content' ? Array.isArray(value) : REASONING_FIELDS.includes(name) && value !== null,
  );
  return messages.map(({ role, content }) => ({
    role,
    content: typeof content === 'string' ? content : content.filter(({ type }) => type !== 'reasoning'),
    providerOptions: { openaiCompatible: Object.fromEntries(fields) },
  }));
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** Returns the reply's text without its thinking, or OpenAI's commentary on its work. Throws if nothing is left. */
export function readAnswer({ content, text, reasoningText }: Reply): string {
  const said = content
    .map((part) =>
      part.type === 'text' && part.providerMetadata?.openai?.phase !== 'commentary' ? part.text : '',
    )
    .join('');
  // A tag inside a JSON string is part of the answer.
  const answer = isJson(said) ? said : withoutThinking(said);
  if (answer.trim() !== '') return answer;
  const hasThought = text.trim() !== '' || reasoningText?.trim();
  throw new Error(hasThought ? 'the reply held only thinking, and no answer' : 'the reply was empty');
}

/**
 * Finds the JSON in an answer: the whole text, or its only fenced block. A block beside a tag or beside other JSON
 * could be a draft. So could a plain value with any text after it, since one word can overrule it.
 */
function jsonIn(text: string): string | undefined {
  if (isJson(text)) return text;
  const [only, second] = text.matchAll(FENCED);
  const around = text.replace(FENCED, '');
  if (!only?.[1] || second || hasThinkingTag(around) || JSON_START.test(around)) return undefined;
  if (only[1].trimStart().startsWith('[') && LIST_START.test(around)) return undefined;
  const isPlainValue = !/^\s*[[{]/.test(only[1]);
  return isJson(only[1]) && (!isPlainValue || text.endsWith(only[0])) ? only[1] : undefined;
}

/** `correction` is for the model. `failure` is for people, and is safe to show. */
type ParsedOutput = { value: Json } | { correction: string; failure: string };

export function parseOutput(answer: string, schema: Json | undefined, transcript: Transcript): ParsedOutput {
  if (schema === undefined) return { value: answer };
  const again = 'Reply again with one JSON value that satisfies the schema, and no other text.';
  const json = jsonIn(answer.trim());
  if (json === undefined) {
    return {
      correction: `Your reply is not one JSON value. ${again}`,
      failure: `the reply is not JSON, which the "output" schema needs: ${transcript.quote(answer)}`,
    };
  }
  const plain = JSON.parse(json) as Json;
  checkNesting(plain);
  // It is first validated with every numeral as a number, since a bound such as `maximum` ignores text.
  const problem = compileSchema(schema)(plain);
  const result = problem ? { problem } : withDeclaredNumbers(schema, parseKeepingDigits(json));
  if ('value' in result) return result;
  return {
    correction: `Your reply breaks the schema: ${result.problem}\n${again}`,
    failure: `the reply breaks the "output" schema: ${transcript.quote(result.problem)}`,
  };
}
