import * as Context from "effect/Context";
import * as Data from "effect/Data";
import type * as Effect from "effect/Effect";
import type { Message, ProviderName, Role, Signed, Tokens, ToolCall } from "./model.ts";
import type { ToolDefinition } from "./tool.ts";

/** What leaves the machine: masked, and with no empty part. */
export interface Prompt {
  readonly system: string;
  readonly messages: ReadonlyArray<Message>;
  readonly tools: ReadonlyArray<ToolDefinition>;
}

export interface Connection {
  readonly key?: string | undefined;
  readonly baseUrl?: string | undefined;
}

export interface Outgoing extends Prompt, Connection {
  readonly model: string;
  readonly maxTokens: number;
  readonly onText?: ((text: string) => void) | undefined;
}

export interface Answer {
  readonly text: string;
  readonly calls: ReadonlyArray<ToolCall>;
  readonly tokens: Tokens;
  readonly signed?: Signed | undefined;
  /** `limit` is the token limit or the context window; `malformed` is a tool call that cannot be read. */
  readonly ending: "whole" | "refusal" | "limit" | "cut" | "malformed";
}

/** Its `detail` is a stranger's text and may repeat the key, so it is masked before anyone sees it. */
export class ProviderError extends Data.TaggedError("ProviderError")<{
  /** `busy` and `cut` may pass; `rejected` and `unusable` concern one model; the rest concern the whole provider. */
  readonly reason: "auth" | "unreachable" | "timeout" | "busy" | "cut" | "rejected" | "unusable";
  readonly detail: string;
  readonly fix?: string | undefined;
  readonly retryAfterMs?: number | undefined;
  readonly tokens?: Tokens | undefined;
}> {}

export interface Provider {
  readonly models: Readonly<Record<Role, string>>;
  /** The default limit of a reply, where the usual one is too high. */
  readonly maxTokens?: number;
  /** Makes exactly one request, and drops it when interrupted. Retries and time limits are the caller's. */
  send(outgoing: Outgoing): Effect.Effect<Answer, ProviderError>;
}

export class Providers extends Context.Service<Providers, Readonly<Record<ProviderName, Provider>>>()(
  "agit/Providers",
) {}
