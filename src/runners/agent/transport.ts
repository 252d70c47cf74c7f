// How a request reaches a model's server.
import { getProxyUrl } from '@actions/http-client/lib/proxy';
import { Agent, type Dispatcher, ProxyAgent, type RequestInit, fetch as undiciFetch } from 'undici';

/** A reply's headers come only when the model has finished, and Node's own fetch waits five minutes for them. */
const patience = { headersTimeout: 3_600_000 };

/** By the proxy's address, which is empty for a direct connection. */
const dispatchers = new Map<string, Dispatcher>();

function dispatcherFor(url: string): Dispatcher {
  const uri = getProxyUrl(new URL(url))?.href ?? '';
  const dispatcher =
    dispatchers.get(uri) ?? (uri ? new ProxyAgent({ uri, ...patience }) : new Agent(patience));
  dispatchers.set(uri, dispatcher);
  return dispatcher;
}

/** A redirect could take the key and the instruction to a host that the graph does not name. */
export const fetchFromModel = ((url: string, init?: RequestInit) =>
  undiciFetch(url, { ...init, dispatcher: dispatcherFor(url), redirect: 'manual' })) as typeof fetch;
