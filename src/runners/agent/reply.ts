// What a model's reply cost, whether it is whole, and the output that it gives.
import type { GenerateTextResult, ToolSet } from 'ai';
import { type Json, parseKeepingDigits } from '../../base/json.js';
import type { Usage } from '../../engine/ports.js';
import { compileSchema, withDeclaredNumbers } from '../../graph/json-schema.js';
import { checkNesting } from '../attempt-files.js';
import type { Transcript } from './transcript.js';

export type Reply = Pick<
  GenerateTextResult<ToolSet, never>,
  'text' | 'toolCalls' | 'finishReason' | 'rawFinishReason' | 'usage' | 'request' | 'response'
>;

const BYTES_PER_TOKEN = 4;
const FENCED = /^[ \t]*```(?:json)?[ \t]*\r?\n(.*?)^[ \t]*```[ \t]*\r?$/gims;

function estimate(value: unknown): number {
  const text = typeof value === 'string' ? value : JSON.stringify(value ?? '');
  return Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN);
}

/** What the server leaves out is estimated, or a token budget would never run out. */
export function usageOf({ usage, request, response }: Reply): Usage & { estimated: boolean } {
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

/** The SDK passes an OpenAI refusal off as ordinary text. */
function refusalIn({ response }: Reply): string | undefined {
  const body = response.body as { choices?: { message?: { refusal?: string | null } }[] } | undefined;
  return body?.choices?.[0]?.message?.refusal || undefined;
}

export function checkWhole(reply: Reply, transcript: Transcript): void {
  const { finishReason, rawFinishReason } = reply;
  const cause = transcript.excerpt(rawFinishReason ?? '');
  const refusal = refusalIn(reply);
  if (refusal) throw new Error(`the model refused: ${transcript.quote(refusal)}`);
  if (finishReason === 'length') throw new Error(`the reply was cut short at a token limit (${cause})`);
  if (finishReason === 'content-filter') throw new Error(`the reply was filtered or refused (${cause})`);
  // A server may give no reason. One that we do not know, such as "error" or "abort", is not taken for success.
  const isWhole =
    finishReason === 'stop' || finishReason === 'tool-calls' || /^(eos|eos_token|stop|)$/i.test(cause);
  if (!isWhole || cause === 'pause_turn') throw new Error(`the reply was cut short (${cause})`);
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** Of two fenced blocks, neither is known to be the answer. */
function jsonIn(text: string): string | undefined {
  if (isJson(text)) return text;
  const [only, second] = text.matchAll(FENCED);
  return only?.[1] && !second && isJson(only[1]) ? only[1] : undefined;
}

export function outputOf({ text }: Reply, schema: Json | undefined, transcript: Transcript): Json {
  if (text.trim() === '') throw new Error('the reply was empty');
  if (schema === undefined) return text;
  const json = jsonIn(text.trim());
  if (json === undefined) {
    throw new Error(`the reply is not JSON, which the "output" schema needs: ${transcript.quote(text)}`);
  }
  const plain = JSON.parse(json) as Json;
  checkNesting(plain);
  // It is judged with every number as one first, since a bound such as `maximum` lets any text through.
  const problem = compileSchema(schema)(plain);
  const result = problem ? { problem } : withDeclaredNumbers(schema, parseKeepingDigits(json));
  if ('value' in result) return result.value;
  throw new Error(`the reply breaks the "output" schema: ${transcript.quote(result.problem)}`);
}
