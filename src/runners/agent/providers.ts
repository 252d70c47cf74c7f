// Connects to a model's server through the SDK, and explains why a call failed.
import { getProxyUrl } from '@actions/http-client/lib/proxy';
import { createAnthropic } from '@ai-sdk/anthropic';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { APICallError, type LanguageModel, wrapLanguageModel } from 'ai';
import { Agent, type Dispatcher, ProxyAgent, type RequestInit, fetch as undiciFetch } from 'undici';
import { messageOf } from '../../base/errors.js';
import type { Assignment } from '../../engine/ports.js';
import { addressProblem } from '../../graph/kinds/agent.js';
import type { AgentBody } from '../../graph/model.js';
import { unsetMessage } from '../../secrets/environment.js';
import type { Transcript } from './attempt.js';

const OWN_ADDRESS = { openai: 'https://api.openai.com/v1', anthropic: 'https://api.anthropic.com/v1' };

/** OpenAI's newer models refuse `max_tokens`, which is the only name that some compatible servers know. */
function withCompletionTokens({ max_tokens, ...request }: Record<string, unknown>): Record<string, unknown> {
  return { ...request, max_completion_tokens: max_tokens };
}

/** Creates the SDK's model without calling it. Throws if the settings are not valid. */
export function createModel(body: AgentBody, assignment: Assignment, apiKey?: string): LanguageModel {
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

/** A reply's headers come only when the model has finished, and Node's own fetch waits five minutes for them. */
const TIMEOUTS = { headersTimeout: 3_600_000 };

/** The dispatchers by proxy address, which is empty for a direct connection. */
const dispatchers = new Map<string, Dispatcher>();

function dispatcherFor(url: string): Dispatcher {
  const uri = getProxyUrl(new URL(url))?.href ?? '';
  const dispatcher =
    dispatchers.get(uri) ?? (uri ? new ProxyAgent({ uri, ...TIMEOUTS }) : new Agent(TIMEOUTS));
  dispatchers.set(uri, dispatcher);
  return dispatcher;
}

/** Follows no redirect, which could take the key and the instruction to a host that the graph does not name. */
const fetchFromModel = ((url: string, init?: RequestInit) =>
  undiciFetch(url, { ...init, dispatcher: dispatcherFor(url), redirect: 'manual' })) as typeof fetch;

function describeRootCause(error: unknown): string {
  let cause = error;
  while (cause instanceof Error && cause.cause instanceof Error) cause = cause.cause;
  return messageOf(cause instanceof AggregateError ? cause.errors[0] : cause);
}

function describeStatus(status: number, keyVariable: string, hasKey: boolean): string {
  if (status === 401 || status === 403) {
    return hasKey ? `refused the key in ${keyVariable}` : `wants a key, and ${keyVariable} is not set`;
  }
  if (status === 429) return 'reports a rate limit or a spent quota';
  if (status >= 500) return 'failed';
  return status < 400 ? 'redirects elsewhere; correct "base_url"' : 'refused the request';
}

export function explainCallFailure(
  error: unknown,
  keyVariable: string,
  hasKey: boolean,
  transcript: Transcript,
): string {
  if (!APICallError.isInstance(error)) {
    return `the call to the model failed: ${transcript.excerpt(describeRootCause(error))}`;
  }
  const { statusCode, responseBody, data, message } = error;
  if (statusCode !== undefined && statusCode >= 300) {
    const detail = transcript.excerpt(data || !responseBody ? message : responseBody);
    return `the model's server ${describeStatus(statusCode, keyVariable, hasKey)} (HTTP ${statusCode}): ${detail}`;
  }
  if (responseBody !== undefined) {
    return `the model's server sent something that is not a reply: ${transcript.quote(responseBody)}`;
  }
  return `the connection to the model's server failed: ${transcript.excerpt(describeRootCause(error))}`;
}
