// `git http-backend` on a loopback port, behind a password.
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import http from 'node:http';
import { buffer } from 'node:stream/consumers';

function backend(root, request, body) {
  const [pathname, query = ''] = request.url.split('?');
  const env = {
    PATH: process.env.PATH,
    GIT_PROJECT_ROOT: root,
    GIT_HTTP_EXPORT_ALL: '1',
    GIT_PROTOCOL: request.headers['git-protocol'] ?? '',
    REMOTE_USER: 'runner',
    REQUEST_METHOD: request.method,
    PATH_INFO: pathname,
    QUERY_STRING: query,
    CONTENT_TYPE: request.headers['content-type'] ?? '',
    HTTP_CONTENT_ENCODING: request.headers['content-encoding'] ?? '',
  };
  const { stdout } = spawnSync('git', ['http-backend'], { env, input: body, maxBuffer: 2 ** 26 });
  const split = stdout.indexOf('\r\n\r\n');
  const headers = stdout.toString('latin1', 0, split).split('\r\n');
  return {
    headers: Object.fromEntries(headers.map((line) => line.split(': '))),
    body: stdout.subarray(split + 4),
  };
}

/** Set `mode` to read-only, down, redirect, or to drop-reply or die-after-push, which both let the next push land. */
export async function httpRemote(root, password) {
  const remote = { mode: 'up', logins: [], bytesIn: 0, bytesOut: 0 };
  const server = http.createServer(async (request, response) => {
    const body = await buffer(request);
    const login = Buffer.from(request.headers.authorization?.slice(6) ?? '', 'base64').toString();
    remote.logins.push(login);
    remote.bytesIn += body.length;
    if (remote.mode === 'down') return request.socket.destroy();
    if (remote.mode === 'redirect')
      return response.writeHead(302, { location: remote.movedTo + request.url }).end();
    if (!login.endsWith(`:${password}`))
      return response.writeHead(401, { 'www-authenticate': 'Basic' }).end();
    if (remote.mode === 'read-only' && request.url.includes('receive-pack'))
      return response.writeHead(403).end();
    const reply = backend(root, request, body);
    if (remote.mode !== 'up' && body.includes('report-status')) {
      remote.mode = remote.mode === 'drop-reply' ? 'up' : 'down';
      return request.socket.destroy();
    }
    remote.bytesOut += reply.body.length;
    response.writeHead(200, reply.headers).end(reply.body);
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const origin = `http://127.0.0.1:${server.address().port}`;
  return Object.assign(remote, { origin, url: `${origin}/remote.git` });
}
