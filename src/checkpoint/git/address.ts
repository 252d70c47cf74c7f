// Where the remote is, with its credentials kept apart from its URL.
import path from 'node:path';
import { unescape } from 'node:querystring';
import { UserError } from '../../base/errors.js';
import type { GitConfig } from '../../base/git.js';

export interface Address {
  /** Holds no credentials. */
  url: string;
  /** It is a folder of this machine. */
  local: boolean;
  config: GitConfig;
  secrets: string[];
}

export interface AddressOptions {
  remote: string;
  token?: string;
  serverUrl: string;
  workspace: string;
}

function withLogin(url: URL, user: string, password: string): Address {
  const basic = Buffer.from(`${user}:${password}`).toString('base64');
  const scope = `http.${url.origin}/`;
  const config: GitConfig = [
    // An empty value drops what the user's own config has set.
    ['credential.helper', ''],
    [`${scope}.extraHeader`, ''],
    [`${scope}.extraHeader`, `Authorization: Basic ${basic}`],
    // Git would send the header on to wherever it was redirected.
    [`${scope}.followRedirects`, 'false'],
  ];
  return { url: url.href, local: false, config, secrets: [basic, password || user] };
}

export function addressOf({ remote: given, token, serverUrl, workspace }: AddressOptions): Address {
  const remote = given.trim();
  const anonymous = { local: false, config: [], secrets: [] };
  // A Windows drive looks like the host of `host:path`.
  if (path.isAbsolute(remote) || !/^[^/]+:/.test(remote))
    return { ...anonymous, url: path.resolve(workspace, remote), local: true };
  if (!remote.includes('://')) return { ...anonymous, url: remote };
  if (!URL.canParse(remote)) {
    throw new UserError('checkpoint-remote is not a valid URL; percent-encode any credentials in it');
  }
  const url = new URL(remote);
  const [user, password] = [unescape(url.username), unescape(url.password)];
  url.password = '';
  if (!/^https?:$/.test(url.protocol))
    return { ...anonymous, url: url.href, local: url.protocol === 'file:' };
  url.username = '';
  if (user || password) return withLogin(url, user, password);
  if (token && url.origin === new URL(serverUrl).origin) return withLogin(url, 'x-access-token', token);
  return { ...anonymous, url: url.href };
}
