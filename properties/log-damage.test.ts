import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as Effect from "effect/Effect";
import fc from "fast-check";
import { expect, test } from "vitest";
import { layerFileSystem } from "../adapters/stores/filesystem/index.ts";
import { EMPTY, markTag, seal, splitTags, unseal } from "../adapters/stores/frame.ts";
import { EventStore } from "../core/log/event-store.ts";

const place = fc.nat(100_000);
const junk = fc.oneof(
  fc.uint8Array({ minLength: 1, maxLength: 40 }),
  fc
    .string({ unit: fc.constantFrom(..."\n\t\0\u001f19-"), minLength: 1, maxLength: 20 })
    .map((text) => Buffer.from(text)),
);

/** A function from sound bytes to damaged ones, which prints as what it does. */
const named = (name, change) => Object.assign(change, { [fc.toStringMethod]: () => name });
const harm = fc.oneof(
  place.map((at) => named(`cut at ${at}`, (bytes) => bytes.subarray(0, at % (bytes.length + 1)))),
  fc
    .tuple(place, fc.integer({ min: 1, max: 255 }))
    .map(([at, bits]) =>
      named(`flip ${bits} at ${at}`, (bytes) => bytes.map((byte, i) => (i === at % bytes.length ? byte ^ bits : byte))),
    ),
  junk.map((more) => named(`append [${[...more]}]`, (bytes) => Buffer.concat([bytes, more]))),
  place.map((at) =>
    named(`repeat from ${at}`, (bytes) => Buffer.concat([bytes, bytes.subarray(at % (bytes.length + 1))])),
  ),
);

const record = fc.record({
  header: fc.json({ maxDepth: 1, stringUnit: "binary" }),
  tags: fc.subarray(["t", "a\tb\nc"]),
  body: fc.uint8Array({ maxLength: 60 }),
});

test("a frame reads back as it was sealed, and not at all once a byte of it is cut, flipped or added", () => {
  fc.assert(
    fc.property(record, harm, ({ header, tags, body }, change) => {
      const packed = { header, body, tags: tags.map(markTag).join(""), bodySize: body.length, bodyHash: "h" };
      const [{ line }] = seal("s", EMPTY, [packed]);
      expect(unseal("s", line)).toMatchObject({ header, version: 1, following: 0, bodyEnd: body.length });
      expect(splitTags(unseal("s", line).tags)).toEqual(tags);
      expect(unseal("t", line)).toBeUndefined();
      const damaged = change(Buffer.from(line)).toString();
      expect(unseal("s", damaged) !== undefined).toBe(damaged === line);
    }),
    { seed: 1, numRuns: 1000 },
  );
});

const open = (folder) => Effect.runSync(Effect.provide(EventStore, layerFileSystem(folder)));

/** Undefined for a refusal. Any other failure, and any exception, fails the test. */
const attempt = (effect) => Effect.runPromise(Effect.catchTag(effect, "StoreError", () => Effect.undefined));

/** Whatever the store gives is what was written, and if it finds no damage it gives everything. */
const checkAgainst = async (store, written) => {
  const isSound = (await Effect.runPromise(store.verify("s"))).length === 0;
  const expected = written.map(({ header }, index) => ({ version: index + 1, header }));
  for (const [selection, wanted] of [
    [{}, expected],
    [{ last: 1 }, expected.slice(-1)],
    [{ from: 2 }, expected.slice(1)],
    [{ tag: "t" }, expected.filter((_, index) => written[index].tags.includes("t"))],
  ]) {
    const read = await attempt(store.read("s", selection));
    if (isSound) expect(read).toMatchObject(wanted);
    for (const each of read ?? []) expect(each.header).toBe(expected[each.version - 1].header);
  }
  for (const [index, { body }] of written.entries()) {
    const read = await attempt(store.body("s", index + 1));
    if (isSound || read) expect([...read]).toEqual([...body]);
  }
  expect((await Effect.runPromise(store.changes())).streams).toContain("s");
  return isSound;
};

test(
  "a damaged file of the log never gives a wrong record, and never loses one unnoticed",
  { timeout: 60_000 },
  async () => {
    const batches = fc.array(fc.array(record, { minLength: 1, maxLength: 3 }), { minLength: 1, maxLength: 3 });
    const file = fc.constantFrom("streams/s.headers", "streams/s.headers", "streams/s.bodies", "journal");
    const verdicts = new Set();
    await fc.assert(
      fc.asyncProperty(
        batches,
        file,
        fc.array(harm, { minLength: 1, maxLength: 2 }),
        record,
        async (all, name, changes, next) => {
          const folder = mkdtempSync(join(tmpdir(), "damage-"));
          const [writer, written, path] = [open(folder), [], join(folder, name)];
          for (const batch of all) {
            await Effect.runPromise(writer.append("s", written.length, batch));
            written.push(...batch);
          }
          if (existsSync(path))
            writeFileSync(
              path,
              changes.reduce((bytes, change) => change(bytes), readFileSync(path)),
            );

          const store = open(folder);
          const isSound = await checkAgainst(store, written);
          verdicts.add(isSound);
          const version = await attempt(store.version("s"));
          const appended = version === undefined ? undefined : await attempt(store.append("s", version, [next]));
          const followed = appended === written.length + 1;
          expect(followed || !isSound, "a sound stream takes an append").toBe(true);
          // An append must not cover the damage up.
          const isSoundAfter = followed
            ? await checkAgainst(open(folder), [...written, next])
            : (await Effect.runPromise(open(folder).verify("s"))).length === 0;
          expect(followed || !isSoundAfter, "a stream that lost records stays damaged").toBe(true);
          rmSync(folder, { recursive: true });
        },
      ),
      { seed: 1, numRuns: 80 },
    );
    expect(verdicts).toEqual(new Set([true, false]));
  },
);
