// From an agent's settings to a model of the SDK's.
import { createAnthropic } from '@ai-sdk/anthropic';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { type LanguageModel, wrapLanguageModel } from 'ai';
import type { Assignment } from '../../engine/ports.js';
import { addressProblem } from '../../graph/agent.js';
import type { AgentBody } from '../../graph/model.js';
import { unsetMessage } from '../../secrets/environment.js';
import { fetchFromModel } from './transport.js';

const OWN_ADDRESS = { openai: 'https://api.openai.com/v1', anthropic: 'https://api.anthropic.com/v1' };

/** OpenAI's newer models refuse `max_tokens`, which is the only name that some compatible servers know. */
function withCompletionTokens({ max_tokens, ...request }: Record<string, unknown>): Record<string, unknown> {
  return { ...request, max_completion_tokens: max_tokens };
}

/** Throws what is wrong with the settings. Calls nothing. */
export function modelFor(body: AgentBody, assignment: Assignment, apiKey?: string): LanguageModel {
  const { provider, keyVariable } = body;
  const baseURL = assignment.baseUrl?.trim() ?? OWN_ADDRESS[provider];
  const problem = addressProblem(baseURL);
  if (problem) throw new Error(problem);
  const name = assignment.model.trim();
  if (!name) throw new Error('"model" is empty');
  const isOpenAi = new URL(baseURL).origin === new URL(OWN_ADDRESS.openai).origin;
  if (!apiKey && (provider === 'anthropic' || isOpenAi)) throw new Error(unsetMessage(keyVariable));

  const settings = { baseURL, apiKey, fetch: fetchFromModel };
  const model =
    provider === 'anthropic'
      ? createAnthropic(settings)(name)
      : createOpenAICompatible({
          ...settings,
          // Only under this name does the SDK send back the thought signatures that Gemini's tool calls need.
          name: 'google',
          transformRequestBody: isOpenAi ? withCompletionTokens : undefined,
        })(name);
  return wrapLanguageModel({
    model,
    // The SDK prints warnings on the console, where they would break --json and escape redaction.
    middleware: {
      specificationVersion: 'v3',
      wrapGenerate: async ({ doGenerate }) => ({ ...(await doGenerate()), warnings: [] }),
    },
  });
}
