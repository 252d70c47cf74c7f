// An MCP server on the protocol's own SDK. With "stubborn", it starts a child and outlives the end of its input.
import { spawn } from 'node:child_process';
import fs from 'node:fs';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import * as z from 'zod';

const server = new McpServer({ name: 'test', version: '1.0.0' });
const reply = (text) => ({ content: [{ type: 'text', text }] });
const tool = (name, inputSchema, run) =>
  server.registerTool(name, { description: `Does ${name}.`, inputSchema }, run);

tool('math.add', { a: z.number(), b: z.number() }, ({ a, b }) => reply(String(a + b)));
tool('env', {}, () => {
  const { OPENAI_API_KEY, LISTED, UNLISTED, PLAIN } = process.env;
  console.error(`using ${LISTED}`);
  return reply(JSON.stringify({ OPENAI_API_KEY, LISTED, UNLISTED, PLAIN }));
});
tool('refuse', {}, () => ({ ...reply('no such\u2028row'), isError: true }));
tool('crash', {}, () => process.exit(3));
tool('hang', {}, () => new Promise(() => fs.writeFileSync('hanging', '')));

if (process.argv[2] === 'stubborn') {
  const child = spawn('sleep', ['600'], { stdio: 'ignore' });
  fs.writeFileSync('pids', `${process.pid} ${child.pid}`);
}
await server.connect(new StdioServerTransport());
