import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import * as Effect from "effect/Effect";
import fc from "fast-check";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { claudeCode } from "../claude-code/index.ts";
import { codex } from "../codex/index.ts";

let home;
beforeEach(() => {
  home = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "agit-write-")));
  vi.stubEnv("HOME", home).stubEnv("CLAUDE_CONFIG_DIR", join(home, "claude")).stubEnv("CODEX_HOME", home);
});
afterEach(() => {
  vi.unstubAllEnvs();
  fs.rmSync(home, { recursive: true });
});

const time = Date.UTC(2026, 0, 1);
const prompt = { kind: "prompt", text: "Go" };
const reply = { kind: "reply", text: "Done" };
const call = (callId, more) => ({ kind: "call", callId, tool: "run", input: {}, ...more });
const result = (callId, text = "out") => ({ kind: "result", callId, text });
const thinking = (text, runtime) => ({ kind: "thinking", text, seal: { runtime, value: "c2VhbA==", model: "m" } });

const write = async (client, turns, cwd = home) => {
  const history = turns.map((events) => ({ time, events }));
  const made = await Effect.runPromise(client.materialize(history, cwd));
  const [{ path, name }] = made.session.transcripts;
  const text = fs.readFileSync(path, "utf8");
  const values = text
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line));
  const parse = await Effect.runPromise(client.parser);
  const records = values.map((value) => parse(value, name));
  return {
    ...made,
    written: made.records,
    path,
    text,
    values,
    records,
    events: records.flatMap((record) => record.events),
  };
};

const conversations = (client) => {
  const text = fc.string({ unit: "grapheme", maxLength: 12 }).map((rest) => `"\\ud800\n${rest}.`);
  const images = fc.constantFrom(undefined, [{ mediaType: "image/png", base64: "cGl4ZWw=" }]);
  const seal = { runtime: client.name, value: "c2VhbA==", model: client === codex ? undefined : "m" };
  const saying = (...kinds) => fc.record({ kind: fc.constantFrom(...kinds), text });
  const exchange = fc.record({ input: fc.dictionary(fc.constantFrom("cmd", "path"), text), text, images });
  const calls = fc
    .tuple(fc.uuid(), fc.array(exchange, { minLength: 1, maxLength: 3 }))
    .map(([id, exchanges]) => [
      ...exchanges.map(({ input }, index) => call(`${id}-${index}`, { input })),
      ...exchanges.map((each, index) => ({ ...result(`${id}-${index}`, each.text), images: each.images })),
    ]);
  const step = fc.oneof(
    calls,
    fc.tuple(fc.record({ kind: fc.constant("prompt"), text, images })),
    fc.tuple(saying("reply", "context", "summary")),
    fc.tuple(
      saying("thinking").map((event) => ({ ...event, seal })),
      saying("reply"),
    ),
    fc.constant([{ kind: "interrupt", text: "[Request interrupted by user]" }]),
  );
  return fc.array(
    fc.array(step, { maxLength: 5 }).map((steps) => steps.flat()),
    { maxLength: 4 },
  );
};

describe.each([claudeCode, codex])("$name", (client) => {
  test("reads back the conversation that it wrote, turn by turn", async () => {
    const property = fc.asyncProperty(conversations(client), async (turns) => {
      const { records, written, events, dropped } = await write(client, turns);
      const eventsOf = (id) => records.find((record) => record.id === id).events;
      expect(events).toEqual(turns.flat());
      expect(written.map(({ id }) => id)).toEqual(records.map(({ id }) => id));
      for (const each of written) expect(each.events.map((at) => events[at])).toEqual(eventsOf(each.id));
      expect(dropped).toEqual({});
      expect(records.some((record) => record.compacts)).toBe(false);
    });
    await fc.assert(property, { seed: 1, numRuns: 60 });
  });

  test("writes a new private file each time, where it is found", async () => {
    const [first, second] = [await write(client, [[prompt, reply]]), await write(client, [[prompt, reply]])];
    expect(new Set([...first.written, ...second.written].map(({ id }) => id)).size).toBe(2 * first.written.length);
    expect(fs.statSync(first.path).mode & 0o777).toBe(0o600);
    expect(fs.readdirSync(dirname(first.path))).toHaveLength(2);
    expect(first.text.endsWith("}\n")).toBe(true);
    expect(await Effect.runPromise(client.find(first.session.nativeId))).toMatchObject({ cwd: home });
  });

  test("leaves out and counts what the API would refuse", async () => {
    const { events, dropped, text } = await write(client, [
      [
        { ...prompt, images: [{ mediaType: "image/tiff", base64: "cGl4ZWw=" }] },
        thinking("refused: foreign", "other"),
        thinking("refused: [masked:jwt]", client.name),
        { kind: "thinking", text: "refused: unsealed" },
        { kind: "reply", text: " \n" },
        call("refused"),
        reply,
        thinking("refused: led nowhere", client.name),
        { kind: "error", text: "refused: 529" },
      ],
      [result("refused"), { kind: "summary", text: "" }],
    ]);
    expect(events).toEqual([prompt, reply]);
    expect(text).not.toContain("refused");
    expect(dropped).toEqual({
      images: 1,
      "thinking blocks": 4,
      "error messages": 1,
      "calls without a result": 1,
      "results without a call": 1,
      "encrypted summaries": 1,
    });
  });

  test("makes calls valid and distinct, and puts their results right after them", async () => {
    const ids = ["a.b", "a:b", "a.b", "", "x".repeat(80), "x".repeat(81)];
    const aside = { kind: "context", text: "Meanwhile" };
    const calls = ids.map((id) => call(id, { tool: id.repeat(2), input: [1] }));
    const { events } = await write(client, [[...calls, aside, ...ids.map((id, index) => result(id, `${index}`))]]);
    const made = events.slice(0, ids.length);
    expect(new Set(made.map((event) => event.callId)).size).toBe(ids.length);
    for (const { callId, tool, input } of made) {
      expect(`${callId} ${tool}`).toMatch(/^[\w-]{1,64} [\w-]{1,128}$/);
      expect(input).toEqual({ input: [1] });
    }
    expect(events.slice(ids.length)).toEqual([...made.map(({ callId }, index) => result(callId, `${index}`)), aside]);
  });

  test("mends half an emoji", async () => {
    const { events } = await write(client, [[call("a", { input: { cut: "\ud83d" } }), result("a", "😀\ude00")]]);
    expect(events).toEqual([call("a", { input: { cut: "\uFFFD" } }), result("a", "😀\uFFFD")]);
  });

  test("names a folder that is not there", async () => {
    await expect(write(client, [], join(home, "gone"))).rejects.toThrow(/Could not write the session.*gone/);
  });
});

test("Claude Code's records form one chain, in the folder of the real path", async () => {
  fs.mkdirSync(join(home, "my.shop"));
  fs.symlinkSync("my.shop", join(home, "link"));
  const turns = [[prompt, call("a"), call("b"), result("a"), result("b")], [], [prompt]];
  const { values, path } = await write(claudeCode, turns, join(home, "link"));
  expect(values.map((value) => value.parentUuid)).toEqual([null, ...values.slice(0, -1).map((value) => value.uuid)]);
  expect(basename(dirname(path))).toMatch(/^-.*-my-shop$/);
});

describe("Codex's provider", () => {
  test.each([
    ["", "openai"],
    ['\uFEFFmodel_provider = "azure"\r\n', "azure"],
    ['[profiles.unused]\nmodel_provider = "ollama"', "openai"],
    ['model_provider = "azure"\nprofile = "local"\n[profiles.local]\nmodel_provider = "ollama"', "ollama"],
  ])("follows its config: %#", async (config, provider) => {
    fs.writeFileSync(join(home, "config.toml"), config);
    expect((await write(codex, [[prompt]])).values[0].payload.model_provider).toBe(provider);
  });

  test("is not guessed from a broken config", async () => {
    fs.writeFileSync(join(home, "config.toml"), "a = 1\nb = = 2");
    await expect(write(codex, [[prompt]])).rejects.toThrow(/config\.toml cannot be read at line 2/);
  });
});
