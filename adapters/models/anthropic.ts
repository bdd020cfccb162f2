import type Anthropic from "@anthropic-ai/sdk";
import * as Effect from "effect/Effect";
import type { Part, Role, Tokens } from "../../core/model/model.ts";
import type { Answer, Outgoing, Provider } from "../../core/model/provider.ts";
import { sha256 } from "../digest.ts";
import { clientOptions, sdkError } from "./sdk.ts";

const models: Record<Role, Anthropic.Model> = {
  planning: "claude-opus-5-6",
  drafting: "claude-haiku-5-5",
  fallback: "claude-sonnet-5-6",
};

const endings: Record<string, Answer["ending"]> = {
  end_turn: "whole",
  stop_sequence: "whole",
  tool_use: "whole",
  refusal: "refusal",
  max_tokens: "limit",
  model_context_window_exceeded: "limit",
  schema_enforcement_failed: "malformed",
  pause_turn: "cut",
} satisfies Record<Anthropic.StopReason, Answer["ending"]>;

export const endingOf = (stopReason: string | null): Answer["ending"] => endings[stopReason ?? ""] ?? "cut";

interface Usage {
  readonly input_tokens: number;
  readonly output_tokens: number;
  readonly cache_creation_input_tokens?: number | null | undefined;
  readonly cache_read_input_tokens?: number | null | undefined;
}

export const tokensOf = (usage: Usage): Tokens => ({
  input: usage.input_tokens + (usage.cache_creation_input_tokens ?? 0) + (usage.cache_read_input_tokens ?? 0),
  output: usage.output_tokens,
});

const toBlock = (part: Part): Anthropic.ContentBlockParam => {
  switch (part.type) {
    case "text":
      return { type: "text", text: part.text };
    case "call":
      return { type: "tool_use", id: part.id, name: part.name, input: part.input };
    case "result":
      return { type: "tool_result", tool_use_id: part.callId, content: part.text, is_error: part.isError };
  }
};

const resultsFirst = (a: Part, b: Part): number => Number(b.type === "result") - Number(a.type === "result");

const extend = (digest: string, content: unknown): string => sha256(digest + JSON.stringify(content));

interface Request {
  readonly params: Anthropic.MessageCreateParamsNonStreaming;
  readonly digest: string;
}

/**
 * A tool loop needs the model's thinking back, but the API refuses it once anything before it has changed, as a new
 * mask or another model makes happen. From that point on, replies go back without it.
 */
const toRequest = ({ model, maxTokens, system, ...outgoing }: Outgoing): Request => {
  const tools = outgoing.tools.map(({ name, description, schema }) => ({ name, description, input_schema: schema }));
  const messages: Array<Anthropic.MessageParam> = [];
  let digest = extend("", [model, system, tools]);
  for (const message of outgoing.messages) {
    const plain = message.parts.toSorted(resultsFirst).map(toBlock);
    digest = extend(digest, plain);
    const signed = message.from === "assistant" && message.signed?.conversationDigest === digest && message.signed;
    if (signed) digest = extend(digest, signed.content);
    messages.push({ role: message.from, content: signed ? (signed.content as typeof plain) : plain });
  }
  return {
    params: {
      model,
      max_tokens: maxTokens,
      system: system || undefined,
      tools: tools.length ? tools : undefined,
      messages,
    },
    digest,
  };
};

const toAnswer = ({ content: blocks, stop_reason, usage }: Anthropic.Message, digest: string): Answer => {
  const content = blocks.filter((block) => block.type !== "text" || block.text.trim());
  const text = blocks.map((block) => (block.type === "text" ? block.text : "")).join("");
  const calls = blocks
    .filter((block) => block.type === "tool_use")
    .map(({ id, name, input }) => ({ type: "call", id, name, input }) as const);
  const plain = [...(text.trim() ? [{ type: "text", text } as const] : []), ...calls].map(toBlock);
  const thought = content.some(({ type }) => type === "thinking" || type === "redacted_thinking");
  const signed = thought ? { conversationDigest: extend(digest, plain), content } : undefined;
  return { text, calls, signed, tokens: tokensOf(usage), ending: endingOf(stop_reason) };
};

export const anthropic: Provider = {
  models,
  send: Effect.fnUntraced(function* (outgoing: Outgoing) {
    const sdk = yield* Effect.promise(() => import("@anthropic-ai/sdk"));
    return yield* Effect.tryPromise({
      try: async (signal) => {
        // Given no key at all, the SDK would look for the user's other credentials and send those.
        const { messages } = new sdk.Anthropic({
          apiKey: outgoing.key ?? "none",
          baseURL: outgoing.baseUrl ?? null,
          ...clientOptions,
        });
        const { params, digest } = toRequest(outgoing);
        const { onText } = outgoing;
        if (!onText) return toAnswer(await messages.create(params, { signal }), digest);
        const stream = messages.stream(params, { signal }).on("text", (text) => onText(text));
        return toAnswer(await stream.finalMessage(), digest);
      },
      catch: (error) => sdkError(sdk, error),
    });
  }),
};
