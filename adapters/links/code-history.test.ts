import { join } from "node:path";
import * as Effect from "effect/Effect";
import * as Stream from "effect/Stream";
import { describe, expect, it } from "vitest";
import { World } from "../../cli/tests/harness.ts";
import { CodeHistory, type CommitSelection } from "../../core/links/code-history.ts";
import { fingerprintsOf } from "../../core/links/fingerprint.ts";
import { layerCodeHistory } from "./code-history.ts";

const changes = (folder: string, selection: CommitSelection, take = Infinity) =>
  CodeHistory.use((history) => Stream.runCollect(Stream.take(history.changes(selection), take))).pipe(
    Effect.provide(layerCodeHistory(folder)),
    Effect.runPromise,
  );

describe("CodeHistory", () => {
  it("reads odd paths and lines alike under any configuration, from a subfolder", async () => {
    const world = new World();
    const names = ["a b/x b/y.ts", 'quo"te\t\\.ts', "new\nline.ts", "日本語.ts", "sub/plain.ts"];
    const text = "++ b/fake\n-- a/fake\ndiff --git a/no b/no\n@@ not a hunk @@\r\nlast without newline";
    const first = world.commit("First", { ...Object.fromEntries(names.map((name) => [name, text])), bin: "\0\0a\n" });
    world.git(["mv", "日本語.ts", "sub/é x.ts"]);
    const second = world.commit("Second", { "sub/plain.ts": "last without newline" });
    const plain = await changes(world.project, { from: ["HEAD"] });
    expect(plain.map(({ id, parents, subject }) => [id, parents, subject])).toEqual([
      [second, [first], "Second"],
      [first, [], "First"],
    ]);
    expect(Object.fromEntries(plain[1]!.files.map(({ path, added }) => [path, added]))).toEqual({
      ...Object.fromEntries(names.map((name) => [name, fingerprintsOf(text)])),
      bin: [],
    });
    expect(plain[0]!.files).toMatchObject([
      { path: "sub/plain.ts", added: [], removed: fingerprintsOf(text).slice(0, 4) },
      { path: "sub/é x.ts", renamedFrom: "日本語.ts", added: [] },
    ]);
    const config =
      "diff.noprefix=true diff.relative=true diff.renames=false diff.external=false color.ui=always log.showRoot=false core.quotePath=false i18n.logOutputEncoding=UTF-16 diff.context=9 format.pretty=oneline diff.orderFile=absent";
    for (const pair of config.split(" ")) world.git(["config", ...pair.split("=")]);
    expect(await changes(join(world.project, "sub"), { from: "everywhere" })).toEqual(plain);
  });

  it("passes over what names nothing, and keeps the given order", async () => {
    const world = new World();
    expect(await changes(world.project, { from: "everywhere" })).toEqual([]);
    const [a, b] = [world.commit("a"), world.commit("b")];
    const ids = async (selection: CommitSelection) => (await changes(world.project, selection)).map(({ id }) => id);
    expect(await ids({ only: [a, "1".repeat(40), "--all", b, a] })).toEqual([a, b]);
    expect(await ids({ only: ["1".repeat(40)] })).toEqual([]);
    expect(await ids({ from: [], not: [a] })).toEqual([]);
    expect(await ids({ from: [b], not: [a, "2".repeat(40)] })).toEqual([b]);
  });

  it("gives a merge the lines that neither side had", async () => {
    const world = new World();
    world.commit("base", { f: "base\n" });
    world.git(["switch", "-qc", "side"]);
    world.commit("side", { f: "side\n", g: "only on the side\n" });
    world.git(["switch", "-q", "-"]);
    world.commit("ours", { f: "ours\n" });
    expect(() => world.git(["merge", "side"])).toThrow("git merge side");
    world.commit("merge", { f: "ours\nside\nresolved\n" });
    const [merge] = await changes(world.project, { only: ["HEAD"] });
    expect(merge!.files).toMatchObject([{ path: "f", added: fingerprintsOf("resolved") }]);
  });

  it("does not take the oldest commit of a shallow clone to have written every file", async () => {
    const world = new World();
    for (const name of ["a", "b", "c"]) world.commit(name, { [name]: `${name}\n` });
    world.git(["clone", "--quiet", "--depth=2", "--no-local", ".", "../shallow"]);
    expect(await changes(join(world.root, "shallow"), { from: ["HEAD"] })).toMatchObject([
      { subject: "c", files: [{ path: "c" }] },
      { subject: "b", files: [], shallow: true },
    ]);
  });

  it("can be left while git has more to say", async () => {
    const world = new World();
    const big = (seed: number) => Array.from({ length: 30_000 }, (_, n) => `line ${n} of ${seed}\n`).join("");
    for (const seed of [1, 2, 3]) world.commit(`c${seed}`, { [`f${seed}`]: big(seed) });
    const [only, ...rest] = await changes(world.project, { from: ["HEAD"] }, 1);
    expect([only!.files[0]!.added, rest]).toEqual([fingerprintsOf(big(3)), []]);
  });
});
