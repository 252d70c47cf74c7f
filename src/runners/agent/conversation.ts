// The turns of one attempt: a call to the model, then the tools that it asks for, until it answers.
import { type LanguageModel, type ModelMessage, type ToolResultPart, generateText } from 'ai';
import type { Json } from '../../base/json.js';
import type { Assignment } from '../../engine/ports.js';
import { explainCallFailure } from './call-failure.js';
import { modelFor } from './providers.js';
import { type Reply, checkWhole, outputOf, usageOf } from './reply.js';
import type { TokenMeter } from './token-meter.js';
import { type ToolContext, answer, declaredTools, redactedSchema } from './tools.js';

interface Conversation extends ToolContext {
  assignment: Assignment;
  key?: string;
  meter: TokenMeter;
  signal: AbortSignal;
}

/** In words, since servers differ in which schemas their own JSON modes take, and in whether tools still work then. */
function outputRequest({ body, redactor }: Conversation): string | undefined {
  if (body.output === undefined) return undefined;
  const schema = JSON.stringify(redactedSchema(body.output, redactor));
  return `Your final reply must be one JSON value, with no other text, that satisfies this JSON Schema:\n${schema}`;
}

async function ask(model: LanguageModel, messages: ModelMessage[], talk: Conversation): Promise<Reply> {
  const { body, key, meter, signal, transcript } = talk;
  try {
    return await generateText({
      model,
      system: outputRequest(talk),
      messages,
      tools: body.tools.size > 0 ? declaredTools(talk) : undefined,
      maxOutputTokens: meter.replyLimit,
      maxRetries: 0,
      abortSignal: signal,
    });
  } catch (cause) {
    throw new Error(explainCallFailure(cause, body.keyVariable, key !== undefined, transcript), { cause });
  }
}

function account(reply: Reply, turn: number, { meter, transcript }: Conversation): void {
  const usage = usageOf(reply);
  meter.add(usage);
  const note = usage.estimated ? ' (estimated, since the server did not say)' : '';
  transcript.say(`turn ${turn}: ${usage.input_tokens} tokens in, ${usage.output_tokens} out${note}`);
  meter.checkWithinOwn();
}

async function useTools({ toolCalls }: Reply, talk: Conversation): Promise<ModelMessage> {
  const content: ToolResultPart[] = [];
  for (const call of toolCalls) {
    talk.signal.throwIfAborted();
    content.push(await answer(call, talk));
  }
  return { role: 'tool', content };
}

/** Gives the output, or throws why there is none. */
export async function converse(talk: Conversation): Promise<Json> {
  const { body, assignment, meter, transcript, signal } = talk;
  const model = modelFor(body, assignment, talk.key);
  if (assignment.instruction.trim() === '') throw new Error('"instruction" is empty');
  const messages: ModelMessage[] = [{ role: 'user', content: talk.redactor.text(assignment.instruction) }];
  meter.checkSomeLeft();
  for (let turn = 1; ; turn++) {
    signal.throwIfAborted();
    const reply = await ask(model, messages, talk);
    account(reply, turn, talk);
    checkWhole(reply, transcript);
    if (reply.toolCalls.length === 0) return outputOf(reply, body.output, transcript);
    // No tool runs whose result the model would never see.
    if (turn >= body.maxTurns)
      throw new Error(`ran out of turns: max_turns is ${turn}, and it had not answered`);
    meter.checkSomeLeft();
    // The SDK adds results of its own for calls that it cannot parse.
    messages.push(...reply.response.messages.filter(({ role }) => role === 'assistant'));
    messages.push(await useTools(reply, talk));
  }
}
