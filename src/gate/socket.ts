// The hook socket: a small MCP server on a loopback port. Codex calls it directly, with no process for each call.
import {
  HOOK_TOOL,
  type HookAnswer,
  type HookEvent,
  hookOutput,
  readHookEvent,
  type SocketAddress,
} from "../codex/hooks.ts";
import { sha256 } from "../documents/hash.ts";
import { messageOf } from "../documents/refusal.ts";

const MAX_REQUEST_BYTES = 32 * 1024 * 1024;
const METHOD_NOT_FOUND = -32601;

/** Something that the agent can ask Governor to do. None of them is administrative. */
export interface AgentTool {
  name: string;
  description: string;
  inputSchema(): object;
  run(input: unknown): string | Promise<string>;
}

export interface HookSocket extends SocketAddress, Disposable {}

interface Request {
  id?: number | string;
  method: string;
  params?: { name?: string; arguments?: unknown; protocolVersion?: string; _meta?: { threadId?: string } };
}

/** `onHook` gets undefined for an event that is malformed. */
export function openHookSocket(
  onHook: (event: HookEvent | undefined) => Promise<HookAnswer>,
  tools: AgentTool[],
): HookSocket {
  const token = crypto.getRandomValues(new Uint8Array(32)).toHex();
  // Comparing hashes takes the same time wherever a guess goes wrong.
  const expected = sha256(`Bearer ${token}`);

  async function answerHook({ params }: Request): Promise<string> {
    const event = readHookEvent(params?.arguments, params?._meta?.threadId);
    return JSON.stringify(hookOutput(event?.type ?? "call", await onHook(event)));
  }

  async function runTool({ params }: Request): Promise<string> {
    const tool = tools.find(({ name }) => name === params?.name);
    if (!tool) throw new Error(`There is no tool "${params?.name}".`);
    return tool.run(params?.arguments ?? {});
  }

  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    idleTimeout: 0,
    maxRequestBodySize: MAX_REQUEST_BYTES,
    async fetch(http) {
      if (sha256(http.headers.get("authorization") ?? "") !== expected) return new Response(null, { status: 403 });
      if (http.method !== "POST") return new Response(null, { status: 405 });
      const request = (await http.json()) as Request;
      if (request.id === undefined) return new Response(null, { status: 202 });
      const reply = serve(request, tools, request.params?.name === HOOK_TOOL ? answerHook : runTool);
      return Response.json({ jsonrpc: "2.0", id: request.id, ...(await reply) });
    },
    error: () => new Response(null, { status: 400 }),
  });
  return { url: `http://127.0.0.1:${server.port}`, token, [Symbol.dispose]: () => void server.stop(true) };
}

async function serve(
  request: Request,
  tools: AgentTool[],
  call: (request: Request) => Promise<string>,
): Promise<object> {
  switch (request.method) {
    case "initialize": {
      const serverInfo = { name: "governor", version: "1" };
      return { result: { protocolVersion: request.params?.protocolVersion, capabilities: { tools: {} }, serverInfo } };
    }
    case "ping":
      return { result: {} };
    case "tools/list":
      return {
        result: {
          tools: tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema: inputSchema() })),
        },
      };
    case "tools/call":
      // For a hook, an error is a failure, and a failed hook blocks the call.
      return call(request).then(
        (text) => ({ result: { content: [{ type: "text", text }] } }),
        (error) => ({ result: { content: [{ type: "text", text: messageOf(error) }], isError: true } }),
      );
    default:
      return { error: { code: METHOD_NOT_FOUND, message: `Unknown method ${request.method}` } };
  }
}
