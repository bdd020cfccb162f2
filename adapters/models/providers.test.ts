import { once } from "node:events";
import { createServer } from "node:http";
import * as Effect from "effect/Effect";
import * as Schema from "effect/Schema";
import { FetchError } from "node-fetch";
import * as openaiSdk from "openai";
import { afterEach, beforeEach, describe, expect, test } from "vitest";
import { makeModel } from "../../core/model/ask.ts";
import { decodeCall } from "../../core/model/tool.ts";
import { servedTokens } from "../../properties/support/model-apis/api.ts";
import { startModelServer } from "../../properties/support/model-server.ts";
import { layerSecrets } from "../secrets/index.ts";
import { layerProviders } from "./providers.ts";
import { sdkError } from "./sdk.ts";

let server;
let attempts;
beforeEach(async () => {
  server = await startModelServer();
  attempts = [];
});
afterEach(() => server.close());

const text = (words, recorded?) => ({ type: "text", text: words, recorded });
const user = (...parts) => ({ from: "user", parts });
const result = (call, words, more = {}) => ({ type: "result", callId: call.id, text: words, ...more });

const readTurn = {
  name: "read_turn",
  description: "Reads one turn",
  input: Schema.Struct({ turn: Schema.Int, note: Schema.optional(Schema.String) }).annotate({ identifier: "Read" }),
};
const finish = { name: "finish", description: "Ends the work", input: Schema.Struct({}) };
const tools = [readTurn, finish];

const asking = (names, request = {}, options = {}) =>
  makeModel({
    connections: Object.fromEntries(names.map((name) => [name, server.connection(name)])),
    models: {},
    shareTurnsWithFallback: false,
    timeoutSeconds: 20,
    retries: 0,
    ...options,
  }).pipe(
    Effect.flatMap((model) =>
      model.ask({
        role: "fallback",
        system: "Be brief.",
        messages: [user(text("Hello"))],
        onAttempt: (attempt) => Effect.sync(() => attempts.push(attempt)),
        ...request,
      }),
    ),
    Effect.provide([layerProviders, layerSecrets]),
  );
const ask = (...args) => Effect.runPromise(asking(...args));
const failure = (...args) => Effect.runPromise(Effect.flip(asking(...args)));
const asked = () => server.requests.map(({ provider, body }) => `${provider} ${body.model}`);

describe.each([
  ["anthropic", false],
  ["anthropic", true],
  ["openai", false],
  ["openai", true],
  ["groq", true],
])("%s, streaming %s", (provider, streams) => {
  let streamed;
  beforeEach(() => void (streamed = []));
  const mode = streams ? { onText: (piece) => streamed.push(piece) } : {};

  test("returns text with its source and cost", async () => {
    server.script("Raise the tax rate to 20% ✓");
    const reply = await ask([provider], mode);
    const { model } = server.requests[0].body;
    expect(reply).toMatchObject({
      text: "Raise the tax rate to 20% ✓",
      calls: [],
      provider,
      model,
      tokens: servedTokens,
    });
    expect(streamed.join("")).toBe(streams ? reply.text : "");
    expect(server.requests[0].raw).toContain("Be brief.");
    expect(attempts).toEqual([{ provider, model, tokens: servedTokens, latencyMs: reply.latencyMs }]);
  });

  test("carries parallel calls and their results, however untidy the caller's message", async () => {
    const calls = [
      { name: "read_turn", input: { turn: 3, note: null } },
      { name: "finish", input: {} },
    ];
    server.script({ calls }, "Done");
    const first = await ask([provider], { ...mode, tools });
    expect(first.calls).toMatchObject(calls);
    expect(await Effect.runPromise(decodeCall(readTurn, first.calls[0]))).toEqual({ turn: 3 });

    const [read, end] = first.calls;
    const halfAnEmoji = "Go on 😀".slice(0, -1);
    const answers = user(text(halfAnEmoji), result(read, "turn three"), text(" "), result(end, "", { isError: true }));
    const messages = [user(text("Hello")), user(text("")), first.message, answers];
    expect((await ask([provider], { ...mode, tools, messages })).text).toBe("Done");
    expect(server.requests[1].raw).toContain("turn three");
  });

  test.each([
    [{ text: "Part of it", stop: "refusal" }, "Failure", /refused/],
    [{ text: "Part of it", stop: "max_tokens" }, "Failure", /token limit/],
    [{ calls: [{ name: "read_turn", input: '{"tu' }], stop: "max_tokens" }, "Failure", /token limit/],
    [{ text: " \n" }, "Failure", /empty/],
    [{ text: "Part of it", cut: "ended" }, "NetworkFailure", /cut off/],
    [{ text: "Part of it", cut: "dropped" }, "NetworkFailure", /cut off/],
    [{ status: 400, message: "prompt is too long" }, "Failure", /prompt is too long/],
    [{ hangUp: true }, "NetworkFailure", /connection was cut off/],
    [{ status: 429, type: "insufficient_quota", message: "no credit" }, "AuthFailure", /no credit/],
    [{ status: 403 }, "AuthFailure", /403/],
    [{ status: 529 }, "NetworkFailure", /529/],
  ])("fails on %j", async (scripted, tag, message) => {
    server.script(scripted);
    const error = await failure([provider], { ...mode, tools });
    expect(error).toMatchObject({ _tag: tag, message: expect.stringMatching(message), fix: expect.any(String) });
    expect(attempts).toMatchObject([{ provider, error: expect.stringMatching(message) }]);
  });

  test("does not take the key along to where a redirect points", async () => {
    await using elsewhere = await startModelServer();
    server.script({ status: 307, location: `${elsewhere.connection("anthropic").baseUrl}/v1/messages` });
    expect([(await failure([provider], mode)).message, elsewhere.requests]).toEqual([
      expect.stringContaining("307"),
      [],
    ]);
  });

  test("retries, and reports each attempt", async () => {
    server.script({ status: 429, retryAfter: 0 }, { status: 529, retryAfter: new Date(0).toUTCString() }, "Third");
    expect((await ask([provider], mode, { retries: 2 })).text).toBe("Third");
    expect(attempts.map(({ error }) => error?.slice(0, 3))).toEqual(["429", "529", undefined]);
  });

  test("keeps the key out of errors that repeat it", async () => {
    const wrong = { ...server.connection(provider), key: "not-the-right-key" };
    const refused = await failure([], mode, { connections: { [provider]: wrong } });
    expect(refused).toMatchObject({ _tag: "AuthFailure", fix: expect.stringContaining(provider.toUpperCase()) });
    const { key } = server.connection(provider);
    server.script({ status: 400, message: `no access for ${key}` });
    const echoed = await failure([provider], mode);
    const unsendable = await failure([], mode, { connections: { [provider]: { ...wrong, key: "first-half\nrest" } } });
    const seen = JSON.stringify([refused.message, echoed.message, unsendable.message, attempts]);
    expect(seen).toContain("no access for");
    for (const secret of [key, wrong.key, "first-half"]) expect(seen).not.toContain(secret);
  });

  test("gives up on a silent server and on a closed port", async () => {
    server.script({ hang: true });
    const silent = await failure([provider], mode, { timeoutSeconds: 0.1, retries: 2 });
    expect(silent).toMatchObject({ _tag: "NetworkFailure", message: expect.stringContaining("timed out") });
    expect(attempts).toHaveLength(1);
    const closed = await startModelServer();
    const connections = { [provider]: closed.connection(provider) };
    await closed.close();
    const error = await failure([], mode, { connections });
    expect(error).toMatchObject({ _tag: "NetworkFailure", message: expect.stringContaining("ECONNREFUSED") });
  });
});

describe("the order of models", () => {
  const all = ["groq", "openai", "anthropic"];

  test("is each provider's model for the role, then its fallback; overrides stay with their provider", async () => {
    server.otherwise(() => ({ status: 500 }));
    const models = { drafting: "qwen3:8b", fallback: "openai:gpt-4.1" };
    const error = await failure(all, { role: "drafting" }, { models });
    expect(asked()).toEqual([
      "anthropic qwen3:8b",
      "anthropic claude-sonnet-5-6",
      "openai gpt-5.6-luna",
      "openai gpt-4.1",
      "groq openai/gpt-oss-20b",
      "groq openai/gpt-oss-120b",
    ]);
    expect(error.message.split("\n")).toHaveLength(6);
  });

  test("leaves a provider that refuses the key, and a model that wants an hour's wait", async () => {
    server.script({ status: 401 }, { status: 429, retryAfter: 3600 }, "Answer");
    await ask(all, { role: "planning" }, { retries: 2 });
    expect(asked()).toEqual(["anthropic claude-opus-5-6", "openai gpt-5.6-sol", "openai gpt-5.6-terra"]);
  });

  test("holds only the forced provider", async () => {
    server.script({ status: 500 });
    await failure(all, {}, { provider: "groq" });
    expect(asked()).toEqual(["groq openai/gpt-oss-120b"]);
    expect(await failure(["anthropic"], {}, { provider: "openai" })).toMatchObject({ _tag: "AuthFailure" });
    expect(server.requests).toHaveLength(1);
  });

  test("rotates, and comes round again", async () => {
    server.otherwise(() => "Draft");
    const avoid = [];
    for (let round = 0; round < 3; round++) avoid.push(await ask(["anthropic"], { role: "drafting", avoid }));
    expect(avoid.map(({ model }) => model)).toEqual(["claude-haiku-5-5", "claude-sonnet-5-6", "claude-haiku-5-5"]);
  });
});

describe("what is sent", () => {
  test("holds no secret that was found, known or configured, in any part", async () => {
    const token = `ghp_${"aB3dE6gH9".repeat(4)}`;
    const { key } = server.connection("openai");
    const call = { type: "call", id: "c1", name: "read_turn", input: { turn: 1, note: `${token} tangerine"7` } };
    const messages = [
      user(text(`I used Zq8vXw31kLm and ${key}`)),
      { from: "assistant", parts: [call] },
      user(result(call, "DATABASE_URL=postgres://shop:Zq8vXw31kLm@db/shop")),
    ];
    server.script({ status: 500 }, "Fine");
    const masks = [{ rule: "user", value: 'tangerine"7' }];
    await ask(["anthropic", "openai"], { system: `Token ${token}`, messages, tools, masks });
    expect(server.requests).toHaveLength(2);
    for (const { raw } of server.requests) {
      expect(raw).toContain("I used [masked:");
      for (const secret of [token, key, "Zq8vXw31kLm", "tangerine"]) expect(raw).not.toContain(secret);
    }
  });

  test("gives a fallback provider neither recorded turns nor replies to them, unless the user opted in", async () => {
    const both = ["anthropic", "openai"];
    const opening = user(text("the diff"), text("private turn", true));
    server.script({ text: "private quote", calls: [{ name: "read_turn", input: { turn: 1, note: "private note" } }] });
    const first = await ask(both, { messages: [opening], tools });
    const messages = [opening, first.message, user(result(first.calls[0], "private result", { recorded: true }))];

    server.script({ status: 529 }, "Withheld", { status: 529 }, "Shared", { status: 529 }, "Only provider");
    expect(await ask(both, { messages, tools })).toMatchObject({ provider: "openai", withheld: true });
    expect(server.requests[1].raw.match(/private/g)).toHaveLength(4);
    expect(server.requests[2].raw).toContain("the diff");
    expect(server.requests[2].raw).not.toContain("private");

    await ask(both, { messages, tools }, { shareTurnsWithFallback: true });
    expect(server.requests[4].raw.match(/private/g)).toHaveLength(4);

    await failure(both, { messages, tools, needsRecorded: true });
    expect(server.requests).toHaveLength(6);
    expect(await ask(["openai"], { messages, tools, needsRecorded: true })).toMatchObject({ withheld: false });
  });

  test.each([undefined, () => {}])("returns thinking until a new mask changes what came before it", async (onText) => {
    server.otherwise(() => ({ thinking: "Let me see", text: "Next", calls: [{ name: "finish", input: {} }] }));
    const messages = [user(text("Log in with tangerine7"))];
    const masks = [{ rule: "user", value: "tangerine7" }];
    for (const known of [[], [], [], masks, masks]) {
      const reply = await ask(["anthropic"], { messages, tools, masks: known, onText });
      messages.push(reply.message, user(result(reply.calls[0], "ok")));
    }
    expect(server.requests.map(({ raw }) => raw.split("Let me see").length - 1)).toEqual([0, 1, 2, 0, 1]);
  });
});

test("a call whose arguments are not JSON is a failure", async () => {
  server.script({ calls: [{ name: "read_turn", input: "turn three" }] });
  expect((await failure(["openai"], { tools })).message).toContain("malformed tool call");
});

test("a call that breaks its schema is explained", async () => {
  const error = await Effect.runPromise(Effect.flip(decodeCall(readTurn, { input: { turn: "three" } })));
  expect(error.message).toMatch(/read_turn.*turn/s);
});

test("Groq's base URL may be a bare origin", async () => {
  const { key, baseUrl } = server.connection("groq");
  server.script("Found");
  expect((await ask([], {}, { connections: { groq: { key, baseUrl: new URL(baseUrl).origin } } })).text).toBe("Found");
});

test("a request to Groq leaves room for a prompt in the free plan's 8,000 tokens a minute", async () => {
  server.script("Fits");
  await ask(["groq"]);
  expect(server.requests[0].body.max_completion_tokens).toBeLessThanOrEqual(4000);
});

test("an interrupted attempt is reported", async () => {
  const abort = new AbortController();
  server.otherwise(() => (abort.abort(), { hang: true }));
  await Effect.runPromiseExit(asking(["anthropic"]), { signal: abort.signal });
  expect(attempts).toMatchObject([{ error: "interrupted" }]);
});

test("a reply that ends before its stated length is asked for again", async () => {
  let requests = 0;
  await using short = createServer((request, response) => {
    requests++;
    response.writeHead(200, { "content-type": "application/json", "content-length": 99 });
    request.resume().on("end", () => response.write("{", () => response.destroy()));
  });
  await once(short.listen(0, "127.0.0.1"), "listening");
  const connections = { anthropic: { key: "key", baseUrl: `http://127.0.0.1:${short.address().port}` } };
  const error = await failure([], {}, { connections, retries: 1 });
  expect([error.message, requests]).toEqual([expect.stringContaining("cut off"), 2]);
});

test("a host whose two addresses both refuse is explained, though Node's error for it has no message", () => {
  const cause = new FetchError("request to http://localhost:11434 failed, reason: ", "system", {
    code: "ECONNREFUSED",
  });
  expect(sdkError(openaiSdk, new openaiSdk.APIConnectionError({ cause })).detail).toContain("reason: ECONNREFUSED");
});
