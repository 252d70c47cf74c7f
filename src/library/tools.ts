// An agent's tools that are functions. The builder checks each as a shell tool, and then puts its function in place.
import type { Attempt } from '../engine/ports.js';
import type { AgentBody, AgentTool, GraphNode } from '../graph/model.js';
import type { ModelOptions } from './options.js';
import type { ToolContext, ToolFunction, WorkflowState } from './types.js';

/** @internal */
export type ToolFunctions = ReadonlyMap<string, ToolFunction>;

/** @internal Returns the settings with a placeholder command for each function, and the functions by name. */
export function takeToolFunctions(
  options: ModelOptions,
): [settings: ModelOptions, functions?: ToolFunctions] {
  const functions = new Map<string, ToolFunction>();
  const tools = Object.entries(options?.tools ?? {}).map(([name, tool]) => {
    if (typeof tool?.run !== 'function') return [name, tool] as const;
    functions.set(name, tool.run);
    return [name, { ...tool, run: 'false' }] as const;
  });
  return functions.size > 0 ? [{ ...options, tools: Object.fromEntries(tools) }, functions] : [options];
}

type Call = (...given: never[]) => unknown;

function withCalls(
  body: AgentBody,
  findCall: (name: string, tool: AgentTool) => Call | undefined,
): AgentBody {
  const tools = Array.from(body.tools, ([name, tool]): [string, AgentTool] => {
    const call = findCall(name, tool);
    return [name, call ? { ...tool, body: { kind: 'function', at: tool.body.at, call } } : tool];
  });
  return { ...body, tools: new Map(tools) };
}

/** @internal */
export function installTools(node: GraphNode | undefined, functions: ToolFunctions): void {
  if (node?.body?.kind === 'agent') node.body = withCalls(node.body, (name) => functions.get(name));
}

/** @internal Gives the attempt's function tools the state of its run, and its item. `onEnd` follows each call. */
export function bindTools(
  attempt: Attempt,
  agent: AgentBody,
  state: WorkflowState,
  item: unknown,
  onEnd: () => void,
): Attempt {
  const bind = (call: ToolFunction) => async (args: unknown, signal: AbortSignal) => {
    try {
      return await call(args, { state, item, signal, attempt: attempt.number } satisfies ToolContext);
    } finally {
      onEnd();
    }
  };
  const body = withCalls(agent, (_, tool) =>
    tool.body.kind === 'function' ? bind(tool.body.call as ToolFunction) : undefined,
  );
  return { ...attempt, body };
}
