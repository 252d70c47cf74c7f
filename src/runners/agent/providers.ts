// Connects to a model's server through the SDK, and explains why a call failed.
import { getProxyUrl } from '@actions/http-client/lib/proxy';
import { createAnthropic } from '@ai-sdk/anthropic';
import { createOpenAI } from '@ai-sdk/openai';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import {
  APICallError,
  type LanguageModel,
  defaultSettingsMiddleware,
  generateId,
  wrapLanguageModel,
} from 'ai';
import { Agent, type Dispatcher, ProxyAgent, type RequestInit, fetch as undiciFetch } from 'undici';
import { messageOf, tryOrUndefined } from '../../base/errors.js';
import { type JsonObject, isObject } from '../../base/json.js';
import type { Assignment } from '../../engine/ports.js';
import { addressProblem } from '../../graph/kinds/agent.js';
import type { AgentBody } from '../../graph/model.js';
import { unsetMessage } from '../../secrets/environment.js';
import type { TokenMeter, Transcript } from './attempt.js';

const OWN_ADDRESS = { openai: 'https://api.openai.com/v1', anthropic: 'https://api.anthropic.com/v1' };

type Api = 'chat' | 'responses' | 'anthropic';

/** Anthropic's own clients refuse a larger `max_tokens` without streaming. The SDK would ask for up to 128,000. */
const LONGEST_ANTHROPIC_REPLY = 21_333;
/** The Responses API refuses a smaller limit. */
const SHORTEST_RESPONSE = 16;
const LIMIT_NAMES = ['max_tokens', 'max_completion_tokens', 'max_output_tokens'];

/** Corrects what the SDK would send to an API. */
function adjustRequest(request: JsonObject, api: Api, isOpenAi: boolean, options: JsonObject): JsonObject {
  const { max_tokens: limit, ...rest } = request;
  if (api === 'responses') {
    const { tools, max_output_tokens: most } = request;
    // This API makes a tool strict unless told otherwise, and a strict tool has no optional arguments.
    if (Array.isArray(tools)) rest.tools = tools.map((tool) => ({ strict: false, ...(tool as JsonObject) }));
    if (typeof most === 'number') rest.max_output_tokens = Math.max(most, SHORTEST_RESPONSE);
    return rest;
  }
  if (typeof limit !== 'number') return request;
  if (api === 'anthropic') {
    // Thinking counts against the limit, which must be above its budget.
    const thinking = isObject(options.thinking) ? Number(options.thinking.budget_tokens) || 0 : 0;
    return { ...rest, max_tokens: Math.min(limit, LONGEST_ANTHROPIC_REPLY + thinking) };
  }
  // OpenAI's newer models refuse `max_tokens`, which is the only name that some compatible servers know.
  return isOpenAi ? { ...rest, max_completion_tokens: limit } : request;
}

/** A limit among the options replaces ours, under the user's name for it, but cannot pass a token budget. */
function withOptions(request: JsonObject, options: JsonObject, tokensLeft = Infinity): JsonObject {
  const merged = { ...request, ...options };
  if (!LIMIT_NAMES.some((name) => name in options)) return merged;
  for (const name of LIMIT_NAMES) {
    const given = options[name];
    if (given === undefined) delete merged[name];
    else if (typeof given === 'number') merged[name] = Math.min(given, tokensLeft);
  }
  return merged;
}

/** A server may give all of a reply's calls one id, or an empty one. The SDK would take each for the first. */
function separateCallIds(calls: { toolCallId: string }[]): void {
  const seen = new Set<string>();
  for (const call of calls) {
    if (seen.has(call.toolCallId)) call.toolCallId = generateId();
    seen.add(call.toolCallId);
  }
}

/** Creates the SDK's model without calling it. Throws if the settings are not valid. */
export function createModel(
  body: AgentBody,
  assignment: Assignment,
  apiKey: string | undefined,
  meter: Pick<TokenMeter, 'replyLimit'>,
): LanguageModel {
  const { provider, keyVariable, options = {} } = body;
  const baseURL = assignment.baseUrl?.trim() ?? OWN_ADDRESS[provider];
  const problem = addressProblem(baseURL);
  if (problem) throw new Error(problem);
  const name = assignment.model.trim();
  if (!name) throw new Error('"model" is empty');
  const isOpenAi = /^(\w+\.)?api\.openai\.com$/.test(new URL(baseURL).hostname);
  if (!apiKey && (body.needsKey || isOpenAi)) throw new Error(unsetMessage(keyVariable));
  const api = provider === 'anthropic' ? provider : (body.api ?? (isOpenAi ? 'responses' : 'chat'));

  // The SDK renames or drops the options that it is given, so they are added to the finished request.
  const send = (url: string, init: RequestInit) => {
    const request = adjustRequest(JSON.parse(init.body as string) as JsonObject, api, isOpenAi, options);
    return fetchFromModel(url, {
      ...init,
      body: JSON.stringify(withOptions(request, options, meter.replyLimit)),
    });
  };
  // Without a key, the SDK would look for one in our own environment.
  const settings = { baseURL, apiKey: apiKey ?? '', fetch: send as typeof fetch };
  const models = {
    anthropic: () => createAnthropic(settings)(name),
    responses: () =>
      wrapLanguageModel({
        model: createOpenAI(settings).responses(name),
        // With nothing stored, the SDK asks for the reasoning in encrypted form, and sends that back.
        middleware: defaultSettingsMiddleware({
          settings: { providerOptions: { openai: { store: false } } },
        }),
      }),
    // Only under this name does the SDK send back the thought signatures that Gemini's tool calls need.
    chat: () => createOpenAICompatible({ ...settings, name: 'google' })(name),
  };
  return wrapLanguageModel({
    model: models[api](),
    middleware: {
      specificationVersion: 'v3',
      wrapGenerate: async ({ doGenerate }) => {
        const result = await doGenerate();
        separateCallIds(result.content.filter((part) => part.type === 'tool-call'));
        // The SDK prints warnings on the console, where they would break --json and escape redaction.
        return { ...result, warnings: [] };
      },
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
function fetchFromModel(url: string, init: RequestInit) {
  return undiciFetch(url, { ...init, dispatcher: dispatcherFor(url), redirect: 'manual' });
}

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
    const detail = transcript.excerpt(
      data || typeof responseBody !== 'string' || !responseBody ? message : responseBody,
    );
    return `the model's server ${describeStatus(statusCode, keyVariable, hasKey)} (HTTP ${statusCode}): ${detail}`;
  }
  if (responseBody !== undefined) {
    const said = tryOrUndefined(() => (JSON.parse(responseBody) as { error: JsonObject }).error.message);
    if (typeof said === 'string') return `the model's server failed: ${transcript.quote(said)}`;
    return `the model's server sent something that is not a reply: ${transcript.quote(responseBody)}`;
  }
  return `the connection to the model's server failed: ${transcript.excerpt(describeRootCause(error))}`;
}
