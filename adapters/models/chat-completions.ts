import * as Effect from "effect/Effect";
import * as Option from "effect/Option";
import * as Schema from "effect/Schema";
import type OpenAI from "openai";
import type { Message, Role, ToolCall } from "../../core/model/model.ts";
import type { Answer, Outgoing, Provider } from "../../core/model/provider.ts";
import { clientOptions, quickFetch, sdkError } from "./sdk.ts";

type Params = Omit<OpenAI.ChatCompletionCreateParamsNonStreaming, "stream">;

const endings: Record<string, Answer["ending"]> = {
  stop: "whole",
  tool_calls: "whole",
  length: "limit",
  content_filter: "refusal",
};

const toMessages = ({ from, parts }: Message): Array<OpenAI.ChatCompletionMessageParam> => {
  const content = parts.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n\n");
  if (from === "assistant") {
    const calls = parts
      .filter((part) => part.type === "call")
      .map(({ id, name, input }) => ({
        id,
        type: "function" as const,
        function: { name, arguments: JSON.stringify(input) },
      }));
    return [{ role: "assistant", content: content || null, tool_calls: calls.length ? calls : undefined }];
  }
  const results = parts
    .filter((part) => part.type === "result")
    .map(({ callId, text, isError }) => ({
      role: "tool" as const,
      tool_call_id: callId,
      content: isError ? `Error: ${text}` : text,
    }));
  return content ? [...results, { role: "user", content }] : results;
};

/** From GPT-5.6 on, this endpoint refuses function tools unless reasoning is switched off in so many words. */
const reasonsByDefault = (model: string): boolean => /^gpt-(5\.[6-9]|[6-9])/.test(model);

const toParams = ({ model, maxTokens, system, messages, tools }: Outgoing): Params => ({
  model,
  max_completion_tokens: maxTokens,
  messages: [...(system ? [{ role: "system" as const, content: system }] : []), ...messages.flatMap(toMessages)],
  tools: tools.length
    ? tools.map(({ name, description, schema }) => ({
        type: "function",
        function: { name, description, parameters: schema },
      }))
    : undefined,
  reasoning_effort: tools.length && reasonsByDefault(model) ? "none" : undefined,
});

const toCall = (call: OpenAI.ChatCompletionMessageToolCall): Option.Option<ToolCall> => {
  if (call.type === "custom") return Option.none();
  const parse = Schema.decodeUnknownOption(Schema.fromJsonString(Schema.Record(Schema.String, Schema.Unknown)));
  const { name, arguments: json } = call.function;
  return Option.map(parse(json || "{}"), (input) => ({ type: "call", id: call.id, name, input }));
};

const toAnswer = ({ choices: [choice], usage }: OpenAI.ChatCompletion): Answer => {
  const calls = Option.all((choice?.message.tool_calls ?? []).map(toCall));
  const ending = choice?.message.refusal ? "refusal" : (endings[choice?.finish_reason ?? ""] ?? "cut");
  return {
    text: choice?.message.content ?? "",
    calls: Option.getOrElse(calls, () => []),
    tokens: { input: usage?.prompt_tokens ?? 0, output: usage?.completion_tokens ?? 0 },
    ending: ending === "whole" && Option.isNone(calls) ? "malformed" : ending,
  };
};

const chatCompletions = (
  locate: (baseUrl: string | undefined) => string,
  models: Record<Role, string>,
  fetchAs?: (key: string) => typeof fetch,
): Provider => ({
  models,
  send: Effect.fnUntraced(function* (outgoing: Outgoing) {
    const sdk = yield* Effect.promise(() => import("openai"));
    return yield* Effect.tryPromise({
      try: async (signal) => {
        const apiKey = outgoing.key ?? "none";
        const { completions } = new sdk.OpenAI({
          apiKey,
          baseURL: locate(outgoing.baseUrl),
          ...clientOptions,
          fetch: fetchAs?.(apiKey) ?? quickFetch,
        }).chat;
        const params = toParams(outgoing);
        const { onText } = outgoing;
        if (!onText) return toAnswer(await completions.create(params, { signal }));
        const stream = completions
          .stream({ ...params, stream_options: { include_usage: true } }, { signal })
          .on("content", (text) => onText(text));
        return toAnswer(await stream.finalChatCompletion());
      },
      catch: (error) => sdkError(sdk, error),
    });
  }),
});

export const openai: Provider = chatCompletions((baseUrl = "https://api.openai.com/v1") => baseUrl, {
  planning: "gpt-5.6-sol",
  drafting: "gpt-5.6-luna",
  fallback: "gpt-5.6-terra",
} satisfies Record<Role, OpenAI.ChatModel>);

/** The SDK adds the OpenAI account ids and custom headers of the environment, which are not for another host. */
const withKeyAlone =
  (key: string): typeof fetch =>
  (url, init) =>
    quickFetch(url, { ...init, headers: { authorization: `Bearer ${key}`, "content-type": "application/json" } });

export const groq: Provider = {
  ...chatCompletions(
    // Groq's own SDK takes this variable as a bare origin, and other tools take it with the path.
    (baseUrl = "https://api.groq.com") => baseUrl.replace(/^(\w+:\/\/[^/]+)\/?$/, "$1/openai/v1"),
    { planning: "openai/gpt-oss-120b", drafting: "openai/gpt-oss-20b", fallback: "openai/gpt-oss-120b" },
    withKeyAlone,
  ),
  // Groq counts the limit itself against the plan's tokens a minute, of which the free plan has 8,000.
  maxTokens: 4000,
};
