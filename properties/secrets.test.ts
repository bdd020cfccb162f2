import * as Effect from "effect/Effect";
import fc from "fast-check";
import { expect, test } from "vitest";
import { layerRuntime } from "../adapters/runtimes/index.ts";
import { layerSecrets } from "../adapters/secrets/index.ts";
import { Secrets } from "../core/secrets/secrets.ts";
import { clientNamed } from "../core/sessions/records.ts";
import { ClaudeTranscript } from "./support/claude-transcript.ts";
import { CodexTranscript } from "./support/codex-transcript.ts";
import { madeUpSecrets } from "./support/secrets.ts";

const { scan, masker } = Effect.runSync(Effect.provide(Secrets.use(Effect.succeed), layerSecrets));
const check = (property, numRuns = 500) => fc.assert(property, { seed: 1, numRuns });

const carriers = [
  (text) => text,
  (text) => `before\r\n${text}\r\nafter`,
  (text) => JSON.stringify({ text }),
  (text) => JSON.stringify({ text: `before\n${text}\nafter` }),
  (text) => JSON.stringify({ arguments: JSON.stringify({ cmd: `before\n${text}\n` }) }),
];

test.each(madeUpSecrets().map(({ kind }, i) => [kind, i]))(
  "%s is hidden, and so is a reply that repeats it",
  (_, i) => {
    check(
      fc.property(fc.nat(), (seed) => {
        const { value, line } = madeUpSecrets(seed)[i];
        for (const carry of carriers) {
          const { text } = masker(scan(carry(line)));
          expect(text(carry(line))).not.toContain(value.slice(-12));
          expect(text(carry(`it is\n${value}.`))).toMatch(/it is(\n|\\+n)\[masked:[a-z0-9-]+\]\./);
          expect(scan(text(carry(line)))).toEqual([]);
        }
      }),
      10,
    );
  },
);

const awkward = (constraints) =>
  fc.string({ unit: fc.constantFrom(...'an1u0"\\\n\u0001:,{}[]é😀 ', "masked", "true"), ...constraints });
const maskLists = fc.array(
  fc.record(
    {
      rule: fc.constantFrom("a", "b"),
      value: awkward({ minLength: 1, maxLength: 3 }),
      after: awkward({ maxLength: 1 }),
    },
    { requiredKeys: ["rule", "value"] },
  ),
  { maxLength: 5 },
);
const objects = fc.dictionary(
  awkward(),
  fc.oneof(awkward({ maxLength: 30 }), fc.nat(111), fc.boolean(), fc.array(awkward())),
);

test("a record stays JSON, also inside a tool call's arguments", () => {
  check(
    fc.property(maskLists, objects, objects, (masks, outer, inner) => {
      const masked = JSON.parse(masker(masks).text(JSON.stringify({ outer, arguments: JSON.stringify(inner) })));
      expect(Object.keys(masked)).toEqual(["outer", "arguments"]);
      expect(JSON.parse(masked.arguments)).toBeTypeOf("object");
    }),
  );
});

const claude = new ClaudeTranscript().prompt("a").thinking("b").call("Bash", {}).result("c").reply("d").compaction("e");
const codex = new CodexTranscript().turn("a").turn("b");

test.each([
  ["claude-code", claude],
  ["codex", codex],
])("no field name, record type or count of %s wrecks its records when it is masked", async (runtime, transcript) => {
  const parse = await Effect.runPromise(Effect.runSync(Effect.provide(clientNamed(runtime), layerRuntime)).parser);
  const outline = (text) =>
    text
      .trim()
      .split("\n")
      .map((line) => parse(JSON.parse(line), transcript.fileName))
      .map(({ events, ends, usage }) => [events.map(({ kind }) => kind), ends, usage?.input]);
  const names = transcript.text.matchAll(/"(\w+)":|:(\d+)[,}]/g);
  const values = new Set(
    [...names, ...transcript.text.matchAll(/(?:type|role)":"(\w+)"/g)].flatMap((found) => found.slice(1)),
  );
  values.delete(undefined);
  expect(values.size).toBeGreaterThan(30);
  for (const value of values) {
    expect(outline(masker([{ rule: "a", value }]).text(transcript.text)), value).toEqual(outline(transcript.text));
  }
});

test("masking is idempotent, and the order of the masks does not matter", () => {
  check(
    fc.property(maskLists, fc.oneof(awkward({ maxLength: 40 }), objects.map(JSON.stringify)), (masks, text) => {
      const once = masker(masks).text(text);
      expect(masker(masks).text(once)).toBe(once);
      expect(masker(masks.toReversed()).text(text)).toBe(once);
    }),
  );
});

test("exactly the bytes that some value covers are replaced", () => {
  const word = (minLength, maxLength) =>
    fc.string({ unit: fc.constantFrom("Q", "Z"), minLength, maxLength, size: "max" });
  check(
    fc.property(
      fc.integer({ min: 3, max: 9 }).chain((shortest) => fc.array(word(shortest, 12), { minLength: 1, maxLength: 30 })),
      word(0, 60),
      (values, text) => {
        const covered = (at) =>
          values.some((value) => [...value].some((_, i) => i <= at && text.startsWith(value, at - i)));
        const expected = [...text].map((char, at) => (covered(at) ? "*" : char)).join("");
        const masked = masker(values.map((value) => ({ rule: "a", value }))).text(text);
        expect(masked.replace(/(\[masked:a\])+/g, "*")).toBe(expected.replace(/\*+/g, "*"));
      },
    ),
  );
});

test("any bytes around a secret pass through", () => {
  const [{ value }] = madeUpSecrets();
  check(
    fc.property(fc.uint8Array(), fc.uint8Array(), (before, after) => {
      const around = (text) => Buffer.concat([before, Buffer.from(` ${text} `), after]);
      expect(masker(scan(around(value))).bytes(around(value))).toEqual(around("[masked:anthropic-key]"));
    }),
  );
});
