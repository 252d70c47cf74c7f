// Why a call to a model failed, in our own words.
import { APICallError } from 'ai';
import { messageOf } from '../../base/errors.js';
import type { Transcript } from './transcript.js';

function rootCauseOf(error: unknown): string {
  let cause = error;
  while (cause instanceof Error && cause.cause instanceof Error) cause = cause.cause;
  return messageOf(cause instanceof AggregateError ? cause.errors[0] : cause);
}

function meaningOf(status: number, keyVariable: string, hasKey: boolean): string {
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
    return `the call to the model failed: ${transcript.excerpt(rootCauseOf(error))}`;
  }
  const { statusCode, responseBody, data, message } = error;
  if (statusCode !== undefined && statusCode >= 300) {
    const detail = transcript.excerpt(data || !responseBody ? message : responseBody);
    return `the model's server ${meaningOf(statusCode, keyVariable, hasKey)} (HTTP ${statusCode}): ${detail}`;
  }
  if (responseBody !== undefined) {
    return `the model's server sent something that is not a reply: ${transcript.quote(responseBody)}`;
  }
  return `the connection to the model's server failed: ${transcript.excerpt(rootCauseOf(error))}`;
}
