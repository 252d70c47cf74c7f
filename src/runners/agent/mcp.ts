// Starts an agent's MCP servers, offers their tools beside the node's own, and ends the servers.
// The SDK's client speaks the protocol. Its stdio transport is not used, since that would start the server outside
// our process groups, with variables from this process and with its stderr unredacted.
import type { Readable, Writable } from 'node:stream';
import {
  type CallToolResult,
  type JSONRPCMessage,
  type ListToolsResult,
  type MCPClient,
  type MCPTransport,
  createMCPClient,
  validateJSONRPCMessage,
} from '@ai-sdk/mcp';
import { messageOf, tryOrUndefined } from '../../base/errors.js';
import type { Json } from '../../base/json.js';
import type { RunningAttempt } from '../../engine/ports.js';
import type { McpServer } from '../../graph/kinds/agent.js';
import type { AgentBody, AgentTool } from '../../graph/model.js';
import type { ToolLauncher, Transcript } from './attempt.js';

/** The time to start and to list its tools. A command such as `npx` may first download the server. */
const START_MS = 120_000;
/** The time to exit once its input has been closed, before it is signalled. */
const EXIT_MS = 1000;
const LONGEST_TOOL_NAME = 64;

interface ServerContext {
  launch: ToolLauncher;
  transcript: Transcript;
  signal: AbortSignal;
  /** Ends the conversation, and fails the attempt with this reason. */
  fail(reason: string): void;
}

/** Node 24's readline would also split at U+2028 and U+2029, which JSON leaves unescaped. */
function readLines(stream: Readable, onLine: (line: string) => void): void {
  let unfinished = '';
  stream.setEncoding('utf8').on('data', (chunk: string) => {
    const [first, ...others] = chunk.split(/[\r\n]/);
    const lines = [unfinished + first, ...others];
    unfinished = lines.pop() ?? '';
    for (const line of lines) onLine(line);
  });
  stream.on('end', () => onLine(unfinished));
}

/** A server's process, and the lines of JSON that go to and from it. */
class ServerProcess implements MCPTransport {
  onmessage?: (message: JSONRPCMessage) => void;
  private input?: Writable;
  private running?: RunningAttempt;
  private isClosing = false;
  private hasAnswered = false;
  private lastLine = '';

  constructor(
    readonly name: string,
    readonly settings: McpServer,
    private readonly context: ServerContext,
  ) {}

  get title(): string {
    return `the MCP server "${this.name}"`;
  }

  start(): Promise<void> {
    return new Promise((resolve) => {
      const connect = (input: Writable, output: Readable) => {
        // A write fails once the server has exited, and the exit is what gets reported.
        this.input = input.on('error', () => undefined);
        readLines(output, (line) => this.receive(line));
        resolve();
      };
      this.running = this.context.launch(this.settings.body, connect, (lines) => this.log(lines));
      void this.running.result.then(({ failure = 'exited with code 0' }) => this.reportExit(failure));
    });
  }

  send(message: JSONRPCMessage): Promise<void> {
    this.input?.write(`${JSON.stringify(message)}\n`);
    return Promise.resolve();
  }

  /** Resolves when the server and all that it started are gone. */
  async close(): Promise<void> {
    this.isClosing = true;
    this.input?.end();
    const timer = setTimeout(() => this.running?.stop('SIGTERM'), EXIT_MS);
    await this.running?.result;
    clearTimeout(timer);
  }

  private receive(line: string): void {
    const message = tryOrUndefined(() => validateJSONRPCMessage(JSON.parse(line)));
    if (message) {
      this.hasAnswered = true;
      return this.onmessage?.(message);
    }
    const { transcript } = this.context;
    // The line may be the answer to a call, which would then be awaited for ever.
    if (line.includes('"jsonrpc"'))
      this.context.fail(`${this.title} sent a message that is not valid: ${transcript.quote(line)}`);
    else if (line.trim()) transcript.say(`mcp ${this.name}: ${transcript.quote(line)}`);
  }

  private log(lines: string): void {
    const { transcript } = this.context;
    for (const line of lines.split('\n').filter((one) => one.trim() !== '')) {
      this.lastLine = line;
      if (!transcript.writesSensitive) transcript.say(`mcp ${this.name}: ${line}`);
    }
  }

  private reportExit(failure: string): void {
    if (this.isClosing) return;
    const what = this.hasAnswered ? 'ended before the agent had finished' : 'did not start';
    const detail = this.lastLine && `; its last line was: ${this.context.transcript.quote(this.lastLine)}`;
    this.context.fail(`${this.title} ${what}: ${failure}${detail}`);
  }
}

async function listTools(client: MCPClient, signal: AbortSignal): Promise<ListToolsResult['tools']> {
  const tools: ListToolsResult['tools'] = [];
  let cursor: string | undefined;
  do {
    const page = await client.listTools({ params: cursor ? { cursor } : undefined, options: { signal } });
    tools.push(...page.tools);
    cursor = page.nextCursor;
  } while (cursor);
  return tools;
}

/** Returns a tool's result as text. Throws if the server says that the tool failed. */
function readResult(result: CallToolResult): string {
  if (!('content' in result) || !Array.isArray(result.content)) return JSON.stringify(result.toolResult);
  const parts = result.content as {
    type: string;
    text?: string;
    uri?: string;
    resource?: { text?: string };
  }[];
  const texts = parts.map(
    ({ type, text, uri, resource }) =>
      text ?? resource?.text ?? uri ?? `[Content of type ${type} is left out.]`,
  );
  const { structuredContent, isError } = result;
  if (structuredContent !== undefined && !parts.some(({ type }) => type === 'text'))
    texts.push(JSON.stringify(structuredContent));
  if (isError) throw new Error(texts.join('\n') || 'the server gave no reason');
  return texts.join('\n');
}

/** Starts a server, and returns the tools that the graph offers from it, by the server's names for them. */
async function connect(server: ServerProcess, context: ServerContext): Promise<[string, AgentTool][]> {
  const { signal, transcript } = context;
  const { tools: wanted, body } = server.settings;
  const late = `${server.title} did not list its tools within ${START_MS / 1000}s of its start`;
  const timer = setTimeout(() => context.fail(late), START_MS);
  let client, listed;
  try {
    client = await createMCPClient({
      transport: server,
      clientName: 'graphgate',
      initializationOptions: { signal },
    });
    listed = await listTools(client, signal);
  } catch (cause) {
    throw new Error(`${server.title} did not list its tools: ${transcript.excerpt(messageOf(cause))}`, {
      cause,
    });
  } finally {
    clearTimeout(timer);
  }

  const names = listed.map(({ name }) => name);
  const missing = wanted?.find((name) => !names.includes(name));
  if (missing !== undefined) {
    const known = transcript.excerpt(names.join(', ')) || 'none';
    throw new Error(`${server.title} has no tool "${missing}"; its tools are: ${known}`);
  }
  const offered = listed.filter(({ name }) => wanted?.includes(name) ?? true);
  transcript.say(`mcp ${server.name}: offering ${offered.length} of its ${listed.length} tools`);
  const callable = client.toolsFromDefinitions({ tools: offered });
  return offered.map(({ name, description, inputSchema }) => {
    const call = async (args: Json) => {
      const options = { toolCallId: name, messages: [], abortSignal: signal };
      return readResult((await callable[name]?.execute(args, options)) as CallToolResult);
    };
    const parameters = { properties: {}, ...inputSchema } as Json;
    return [
      name,
      { description, parameters, checksOwnArguments: true, body: { kind: 'function', at: body.at, call } },
    ];
  });
}

/** The servers of one attempt. */
export class McpServers {
  private readonly servers: ServerProcess[];

  constructor(
    private readonly body: AgentBody,
    private readonly context: ServerContext,
  ) {
    this.servers = Array.from(
      body.mcp ?? [],
      ([name, settings]) => new ServerProcess(name, settings, context),
    );
  }

  /** Starts the servers side by side. Returns the node's own tools, followed by theirs. */
  async start(): Promise<Map<string, AgentTool>> {
    const lists = await Promise.all(this.servers.map((server) => connect(server, this.context)));
    const tools = new Map(this.body.tools);
    const owners = new Map<string, string>();
    for (const [index, { title }] of this.servers.entries()) {
      for (const [own, tool] of lists[index] ?? []) {
        // The protocol allows names that the providers refuse.
        const name = own.replace(/[^\w-]/g, '_').slice(0, LONGEST_TOOL_NAME);
        if (tools.has(name)) {
          const other = owners.get(name) ?? "the agent's own tools";
          throw new Error(
            `two tools are named "${name}", one from ${title} and one from ${other}; ` +
              'list those to offer in the server\'s "tools"',
          );
        }
        tools.set(name, tool);
        owners.set(name, title);
      }
    }
    return tools;
  }

  async close(): Promise<void> {
    await Promise.all(this.servers.map((server) => server.close()));
  }
}
