// Stands before the fake GitHub and adds the two listings that it lacks: a ref's commits, and their statuses.
import { once } from 'node:events';
import http from 'node:http';

const servers = [];
afterEach(() => servers.splice(0).forEach((server) => server.close().closeAllConnections()));

/** Returns the variables that point a job at it. */
export async function withCommits(hub) {
  const server = http.createServer((request, response) => {
    const [listing, sha] = /\/commits(?:\/(\w+)\/statuses)?\?/.exec(request.url) ?? [];
    if (listing) {
      const commits = [...hub.runs.values()].map(({ head }) => ({ sha: head }));
      const items = sha ? hub.statuses.filter((status) => status.sha === sha) : commits;
      response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(items.reverse()));
      return;
    }
    const { method, headers } = request;
    const onward = http.request(hub.url + request.url, { method, headers }, (reply) =>
      reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
    );
    request.pipe(onward).on('error', () => response.destroy());
  });
  servers.push(server);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { GITHUB_API_URL: `http://127.0.0.1:${server.address().port}` };
}
