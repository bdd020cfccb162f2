import { randomBytes } from "node:crypto";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as Effect from "effect/Effect";
import { Level } from "level";
import { afterAll, expect, test } from "vitest";
import { EventStore } from "../../core/log/event-store.ts";
import { layerLevel } from "./level.ts";

const root = fs.mkdtempSync(join(tmpdir(), "agit-level-"));
const folder = () => fs.mkdtempSync(join(root, "store-"));
afterAll(() => fs.rmSync(root, { recursive: true }));

const call = (path: string, use) => Effect.runPromise(Effect.provide(EventStore.use(use), layerLevel(path)));

test.each(["at once", "after reopening"])("a drop %s leaves none of the stream's bytes in any file", async (when) => {
  const path = folder();
  // Random text survives compression as it is.
  const [header, tag] = [randomBytes(15).toString("base64"), randomBytes(15).toString("base64")];
  const body = randomBytes(64);
  const traces = () => {
    const files = fs.readdirSync(join(path, "db")).map((name) => fs.readFileSync(join(path, "db", name)));
    return [header, tag, body].filter((bytes) => files.some((file) => file.includes(bytes.slice(4, 16))));
  };
  await call(path, (store) =>
    Effect.gen(function* () {
      yield* store.append("kept", 0, [{ header: "{}" }]);
      yield* store.append("s", 0, [{ header: `"${header}"`, tags: [tag], body }]);
      expect(traces()).toHaveLength(3);
      if (when === "at once") yield* store.drop("s");
    }),
  );
  if (when !== "at once") await call(path, (store) => store.drop("s"));
  expect(traces()).toEqual([]);
  expect(await call(path, (store) => store.version("kept"))).toBe(1);
});

const key = (kind: string, version: number) => `stream!s!${kind}!${String(version).padStart(16, "0")}`;

test("a stream whose receipt is unreadable is still read, and appended to", async () => {
  const path = folder();
  await call(path, (store) => store.append("s", 0, [{ header: "1" }, { header: "2" }]));
  const db = new Level(join(path, "db"));
  await db.put("receipt!s", '{"versio');
  await db.close();
  expect(await call(path, (store) => store.read("s"))).toHaveLength(2);
  expect(await call(path, (store) => store.append("s", 2, [{ header: "3" }]))).toBe(3);
});

test.each([
  ["an altered record", async (db) => db.put(key("line", 2), `${await db.get(key("line", 2))} `), 2],
  ["an altered body", (db) => db.put(key("body", 2), "other"), 2],
  ["a dropped record", (db) => db.del(key("line", 2)), 2],
  ["a misplaced record", async (db) => db.put(key("line", 1), await db.get(key("line", 2))), 1],
  ["a cut-off tail", (db) => db.del(key("line", 3)), 3],
])("verify finds %s", async (_, damage, version) => {
  const path = folder();
  const records = ["1", "2", "3"].map((header) => ({ header, body: Buffer.from(header) }));
  await call(path, (store) => store.append("s", 0, records));
  const db = new Level(join(path, "db"));
  await damage(db);
  await db.close();
  expect(await call(path, (store) => store.verify("s"))).toMatchObject([{ version }]);
});
