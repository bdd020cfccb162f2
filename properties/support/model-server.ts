import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text as readText } from "node:stream/consumers";
import { chatCompletionsApi } from "./model-apis/chat-completions.ts";
import type { Api, Said } from "./model-apis/api.ts";
import { messagesApi } from "./model-apis/messages.ts";

export type ServedProvider = "anthropic" | "openai" | "groq";

/** A string is a plain text reply. */
export type Scripted =
  | string
  | Said
  | {
      readonly status: number;
      readonly message?: string;
      /** The error's `type`, in place of the usual one for the status. */
      readonly type?: string;
      readonly retryAfter?: number | string;
      readonly location?: string;
    }
  | { readonly hang: true }
  | { readonly hangUp: true };

export interface Received {
  readonly provider: ServedProvider;
  readonly headers: IncomingHttpHeaders;
  /** The body as sent, for asserting that some text is or is not in it. */
  readonly raw: string;
  readonly body: Record<string, unknown>;
  /** Why the real API would have refused it. Such a request uses up no scripted reply. */
  readonly rejected: string | undefined;
}

export interface ModelServer extends AsyncDisposable {
  readonly requests: ReadonlyArray<Received>;
  /** Queues replies, one for each valid request to any provider. */
  script(...replies: ReadonlyArray<Scripted>): void;
  /** Answers once the queue is empty. Until this is called, that is a 400. */
  otherwise(reply: (request: Received) => Scripted): void;
  connection(provider: ServedProvider): { readonly key: string; readonly baseUrl: string };
  /** The variables that point agit here, such as `ANTHROPIC_API_KEY` and `ANTHROPIC_BASE_URL`. */
  env(...providers: ReadonlyArray<ServedProvider>): Record<string, string>;
  close(): Promise<void>;
}

const routes: ReadonlyArray<{ provider: ServedProvider; base: string; path: string; api: Api }> = [
  { provider: "anthropic", base: "", path: "/v1/messages", api: messagesApi },
  { provider: "openai", base: "/v1", path: "/v1/chat/completions", api: chatCompletionsApi },
  { provider: "groq", base: "/openai/v1", path: "/openai/v1/chat/completions", api: chatCompletionsApi },
];

const parseBody = (raw: string): Record<string, unknown> | undefined => {
  try {
    return JSON.parse(raw, (_, value) => {
      if (typeof value === "string" && /\p{Surrogate}/u.test(value)) throw new SyntaxError("lone surrogate");
      return value;
    });
  } catch {
    return undefined;
  }
};

const sendJson = (response: ServerResponse, status: number, body: object): void =>
  void response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));

const sendReply = (response: ServerResponse, api: Api, body: Received["body"], said: Said, serial: number): void => {
  const calls = (said.calls ?? []).map((call, index) => ({ ...call, id: `call_${serial}_${index}` }));
  const reply = {
    model: String(body["model"]),
    text: said.text ?? "",
    thinking: said.thinking,
    calls,
    stop: said.stop,
    body,
  };
  const streams = body["stream"] === true;
  const pieces = streams ? api.events(reply) : [...JSON.stringify(api.whole(reply))];
  response.writeHead(200, { "content-type": streams ? "text/event-stream" : "application/json" });
  const sent = (said.cut ? pieces.slice(0, -api.closingEvents) : pieces).join("");
  if (said.cut === "dropped") response.write(sent, () => response.destroy());
  else response.end(sent);
};

const unscripted = (): Scripted => ({ status: 400, message: "No reply was scripted for this request." });

/** Serves the Messages API and Chat Completions on a free loopback port, and refuses malformed requests as they do. */
export const startModelServer = async (
  keyOf = (provider: ServedProvider): string => `loopback-${provider}-key`,
): Promise<ModelServer> => {
  const requests: Array<Received> = [];
  const queue: Array<Scripted> = [];
  let otherwise: (request: Received) => Scripted = unscripted;

  const server = createServer(async (request, response) => {
    const raw = await readText(request).catch(() => "");
    const route = routes.find(({ path }) => request.method === "POST" && request.url?.split("?")[0] === path);
    if (!route) return sendJson(response, 404, { error: { message: "Not found" } });
    const { provider, api } = route;
    const refuse = (status: number, message: string): void => sendJson(response, status, api.error(status, message));

    const { headers } = request;
    const body = parseBody(raw);
    const key = api.key(headers);
    const wrongKey = key === keyOf(provider) ? undefined : `Incorrect API key provided: ${key}`;
    const rejected = wrongKey ?? (body ? api.fault(body) : "The request body is not valid JSON.");
    const received = { provider, headers, raw, body: body ?? {}, rejected };
    requests.push(received);
    if (rejected) return refuse(wrongKey ? 401 : 400, rejected);

    const next = queue.shift() ?? otherwise(received);
    const reply = typeof next === "string" ? { text: next } : next;
    if ("hang" in reply) return;
    if ("hangUp" in reply) return void response.destroy();
    if (!("status" in reply)) return sendReply(response, api, received.body, reply, requests.length);
    if (reply.retryAfter !== undefined) response.setHeader("retry-after", reply.retryAfter);
    if (reply.location !== undefined) response.setHeader("location", reply.location);
    const { status, type, message = "Scripted failure" } = reply;
    sendJson(response, status, type ? { error: { type, message } } : api.error(status, message));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  const connection: ModelServer["connection"] = (provider) => ({
    key: keyOf(provider),
    baseUrl: `${origin}${routes.find((route) => route.provider === provider)?.base}`,
  });
  const close = (): Promise<void> => new Promise((resolve) => server.close(() => resolve()).closeAllConnections());
  return {
    requests,
    script: (...replies) => void queue.push(...replies),
    otherwise: (reply) => void (otherwise = reply),
    connection,
    env: (...providers) =>
      Object.fromEntries(
        providers.flatMap((provider) => [
          [`${provider.toUpperCase()}_API_KEY`, connection(provider).key],
          [`${provider.toUpperCase()}_BASE_URL`, connection(provider).baseUrl],
        ]),
      ),
    close,
    [Symbol.asyncDispose]: close,
  };
};
