// The turns of one attempt: call the model, check its reply, and run the tools that it asks for, until it answers.
import {
  type GenerateTextResult,
  type LanguageModel,
  type ModelMessage,
  type ToolResultPart,
  type ToolSet,
  generateText,
} from 'ai';
import { type Json, parseKeepingDigits } from '../../base/json.js';
import type { Assignment, Usage } from '../../engine/ports.js';
import { compileSchema, withDeclaredNumbers } from '../../graph/json-schema.js';
import { checkNesting } from '../attempt-files.js';
import type { TokenMeter, Transcript } from './attempt.js';
import { createModel, explainCallFailure } from './providers.js';
import { type ToolContext, answerToolCall, declaredTools, redactedSchema } from './tools.js';

interface Conversation extends ToolContext {
  assignment: Assignment;
  key?: string;
  meter: TokenMeter;
  signal: AbortSignal;
}

/** Asks for JSON in words, because servers' JSON modes differ in the schemas they take, and some disable tools. */
function outputRequest({ body, redactor }: Conversation): string | undefined {
  if (body.output === undefined) return undefined;
  const schema = JSON.stringify(redactedSchema(body.output, redactor));
  return `Your final reply must be one JSON value, with no other text, that satisfies this JSON Schema:\n${schema}`;
}

async function ask(
  model: LanguageModel,
  messages: ModelMessage[],
  conversation: Conversation,
): Promise<Reply> {
  const { body, key, meter, signal, transcript } = conversation;
  try {
    return await generateText({
      model,
      system: outputRequest(conversation),
      messages,
      tools: body.tools.size > 0 ? declaredTools(conversation) : undefined,
      maxOutputTokens: meter.replyLimit,
      maxRetries: 0,
      abortSignal: signal,
    });
  } catch (cause) {
    throw new Error(explainCallFailure(cause, body.keyVariable, key !== undefined, transcript), { cause });
  }
}

async function useTools({ toolCalls }: Reply, conversation: Conversation): Promise<ModelMessage> {
  const content: ToolResultPart[] = [];
  for (const call of toolCalls) {
    conversation.signal.throwIfAborted();
    content.push(await answerToolCall(call, conversation));
  }
  return { role: 'tool', content };
}

/** Runs the conversation and returns the node's output. Throws if there is none. */
export async function converse(conversation: Conversation): Promise<Json> {
  const { body, assignment, meter, transcript, signal } = conversation;
  const model = createModel(body, assignment, conversation.key);
  if (assignment.instruction.trim() === '') throw new Error('"instruction" is empty');
  const messages: ModelMessage[] = [
    { role: 'user', content: conversation.redactor.text(assignment.instruction) },
  ];
  meter.checkSomeLeft();
  for (let turn = 1; ; turn++) {
    signal.throwIfAborted();
    const reply = await ask(model, messages, conversation);
    const usage = measureUsage(reply);
    meter.add(usage);
    const note = usage.estimated ? ' (estimated, since the server did not say)' : '';
    transcript.say(`turn ${turn}: ${usage.input_tokens} tokens in, ${usage.output_tokens} out${note}`);
    meter.checkWithinOwn();
    checkComplete(reply, transcript);
    if (reply.toolCalls.length === 0) return parseOutput(reply, body.output, transcript);
    // Stop before running tools whose results the model would never see.
    if (turn >= body.maxTurns)
      throw new Error(`ran out of turns: max_turns is ${turn}, and it had not answered`);
    meter.checkSomeLeft();
    // The SDK adds results of its own for calls that it cannot parse.
    messages.push(...reply.response.messages.filter(({ role }) => role === 'assistant'));
    messages.push(await useTools(reply, conversation));
  }
}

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

/** Estimates the counts that the server leaves out, or else a token budget would never run out. */
function measureUsage({ usage, request, response }: Reply): Usage & { estimated: boolean } {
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

function checkComplete(reply: Reply, transcript: Transcript): void {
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

/** Finds the JSON in a reply: the whole text, or its only fenced block. */
function jsonIn(text: string): string | undefined {
  if (isJson(text)) return text;
  const [only, second] = text.matchAll(FENCED);
  return only?.[1] && !second && isJson(only[1]) ? only[1] : undefined;
}

export function parseOutput({ text }: Reply, schema: Json | undefined, transcript: Transcript): Json {
  if (text.trim() === '') throw new Error('the reply was empty');
  if (schema === undefined) return text;
  const json = jsonIn(text.trim());
  if (json === undefined) {
    throw new Error(`the reply is not JSON, which the "output" schema needs: ${transcript.quote(text)}`);
  }
  const plain = JSON.parse(json) as Json;
  checkNesting(plain);
  // It is first validated with every numeral as a number, since a bound such as `maximum` ignores text.
  const problem = compileSchema(schema)(plain);
  const result = problem ? { problem } : withDeclaredNumbers(schema, parseKeepingDigits(json));
  if ('value' in result) return result.value;
  throw new Error(`the reply breaks the "output" schema: ${transcript.quote(result.problem)}`);
}
