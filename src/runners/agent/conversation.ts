// The turns of one attempt: call the model, check its reply, and run the tools that it asks for, until it answers.
import { type LanguageModel, type ModelMessage, type ToolResultPart, generateText } from 'ai';
import type { Json } from '../../base/json.js';
import type { Assignment } from '../../engine/ports.js';
import type { TokenMeter } from './attempt.js';
import { createModel, explainCallFailure } from './providers.js';
import { type Reply, checkComplete, measureUsage, parseOutput, readAnswer, replay } from './reply.js';
import { callPatiently } from './retry-after.js';
import { type ToolContext, answerToolCall, declaredTools, redactedSchema } from './tools.js';

interface Conversation extends ToolContext {
  assignment: Assignment;
  key?: string;
  meter: TokenMeter;
  signal: AbortSignal;
  /** When the node times out, in milliseconds since 1970. */
  deadline?: number;
}

/** Asks for JSON in words, because servers' JSON modes differ in the schemas they take, and some disable tools. */
function outputRequest({ body, redactor }: Conversation): string | undefined {
  if (body.output === undefined) return undefined;
  const schema = JSON.stringify(redactedSchema(body.output, redactor));
  return `Your final reply must be one JSON value, with no other text, that satisfies this JSON Schema:\n${schema}`;
}

function writeSystemMessage(conversation: Conversation): string | undefined {
  const own = conversation.redactor.text(conversation.assignment.system ?? '').trim();
  return [own, outputRequest(conversation)].filter(Boolean).join('\n\n') || undefined;
}

function ask(model: LanguageModel, messages: ModelMessage[], conversation: Conversation): Promise<Reply> {
  const { body, key, meter, signal, transcript } = conversation;
  const call = () =>
    generateText({
      model,
      system: writeSystemMessage(conversation),
      messages,
      tools: body.tools.size > 0 ? declaredTools(conversation) : undefined,
      maxOutputTokens: meter.replyLimit,
      maxRetries: 0,
      abortSignal: signal,
    });
  const explain = (error: unknown) =>
    explainCallFailure(error, body.keyVariable, key !== undefined, transcript);
  return callPatiently(call, explain, conversation);
}

async function useTools({ toolCalls }: Reply, conversation: Conversation): Promise<ModelMessage> {
  const content: ToolResultPart[] = [];
  for (const call of toolCalls) {
    conversation.signal.throwIfAborted();
    // An earlier tool may have reported tokens of its own.
    conversation.meter.checkSomeLeft();
    conversation.transcript.record(`call of ${call.toolName}`, JSON.stringify(call.input));
    const result = await answerToolCall(call, conversation);
    const { output } = result;
    const text =
      output.type === 'text' || output.type === 'error-text' ? output.value : JSON.stringify(output);
    conversation.transcript.record(`result of ${call.toolName}`, text);
    content.push(result);
  }
  return { role: 'tool', content };
}

/** Runs the conversation and returns the node's output. Throws if there is none. */
export async function converse(conversation: Conversation): Promise<Json> {
  const { body, assignment, meter, transcript, signal } = conversation;
  const model = createModel(body, assignment, conversation.key, meter);
  if (assignment.instruction.trim() === '') throw new Error('"instruction" is empty');
  const messages: ModelMessage[] = [];
  const tell = (text: string) => {
    transcript.record('user', text);
    messages.push({ role: 'user', content: conversation.redactor.text(text) });
  };
  transcript.record('system', writeSystemMessage(conversation));
  tell(assignment.instruction);
  for (let turn = 1; ; turn++) {
    signal.throwIfAborted();
    meter.checkSomeLeft();
    const reply = await ask(model, messages, conversation);
    const usage = measureUsage(reply);
    meter.add(usage);
    const note = usage.estimated ? ' (estimated, since the server did not say)' : '';
    transcript.say(`turn ${turn}: ${usage.input_tokens} tokens in, ${usage.output_tokens} out${note}`);
    transcript.record('reasoning', reply.reasoningText);
    transcript.record('model', reply.text);
    meter.checkWithinOwn();
    checkComplete(reply, transcript);
    messages.push(...replay(reply));

    if (reply.toolCalls.length > 0) {
      // Stop before running tools whose results the model would never see.
      if (turn >= body.maxTurns)
        throw new Error(`ran out of turns: max_turns is ${turn}, and it had not answered`);
      messages.push(await useTools(reply, conversation));
      continue;
    }
    const answer = readAnswer(reply);
    const output = parseOutput(answer, body.output, transcript);
    if ('value' in output) {
      transcript.showAnswer(answer);
      return output.value;
    }
    if (turn >= body.maxTurns) throw new Error(`${output.failure} (max_turns is ${turn})`);
    transcript.say(output.failure);
    tell(output.correction);
  }
}
