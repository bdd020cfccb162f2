import { existsSync } from "node:fs";
import { join } from "node:path";
import * as Effect from "effect/Effect";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { World } from "../../cli/tests/harness.ts";
import { blame, blameByShortcuts } from "./blame.ts";
import { shortcuts } from "./shortcuts.ts";

const paths = ["a.ts", "src/b.ts", 'src/é "c".ts', "d.ts", "e.ts"];

/** Three branches that edit and rename files, move lines between them, and merge each other. */
const randomHistory = (seed: number, commits: number) => {
  const dice = fc.sample(fc.noBias(fc.nat()), { seed, numRuns: commits * 20 });
  const roll = (sides: number) => dice.pop()! % sides;
  const tips = Array.from({ length: 3 }, () => ({ mark: 0, files: new Map<string, Array<string>>() }));
  return Array.from({ length: commits }, (_, at) => {
    const [tip, other] = [tips[at === commits - 1 ? 0 : roll(3)]!, tips[roll(3)]!];
    const [path, second, deed] = [paths[roll(5)]!, paths[roll(5)]!, roll(10)];
    const { files } = tip;
    const lines = files.get(path) ?? [];
    const merges = deed < 2 && tip.mark > 0 && other.mark > 0 && other !== tip;
    if (merges) for (const [name, theirs] of other.files) files.set(name, roll(2) ? theirs : (files.get(name) ?? []));
    else if (deed === 2 && path !== second) files.set(second, lines).delete(path);
    else if (deed === 3 && path !== second) {
      files.set(path, lines.slice(2)).set(second, [...(files.get(second) ?? []), ...lines.slice(0, 2)]);
    } else {
      const fresh = [0, 1].map((n) => `export const valueNumber${at}x${n} = lookUpInTheTable("entry ${at}", ${n});\n`);
      files.set(path, lines.toSpliced(roll(lines.length + 1), roll(2), ...fresh));
    }
    const commit = [
      `commit refs/heads/b${tips.indexOf(tip)}\nmark :${at + 1}`,
      `committer A <a@example.com> ${1e9 + at * 60 + roll(200)} +0000\ndata 0`,
      ...(merges ? [`merge :${other.mark}`] : []),
      "deleteall",
      ...[...files].map(([name, text]) => `M 100644 inline ${name}\ndata <<END\n${text.join("")}END`),
    ];
    tip.mark = at + 1;
    return `${commit.join("\n")}\n`;
  }).join("");
};

const worldWith = (seed: number) => {
  const world = new World();
  world.git(["fast-import", "--quiet"], { stdin: randomHistory(seed, 150) });
  const checkOut = (revision: string) => {
    world.git(["checkout", "--quiet", "--detach", revision]);
    return { root: world.project, commonDirectory: join(world.project, ".git"), head: world.git(["rev-parse", "@"]) };
  };
  const spans = () =>
    paths
      .filter((path) => existsSync(join(world.project, path)) && world.read(path) !== "")
      .map((path) => ({ path, from: 1, to: world.read(path).split("\n").length - 1 }));
  return { world, checkOut, spans, index: join(world.root, "changed-paths.db") };
};

describe("blame", () => {
  it.each([1, 2])("by shortcuts is git's own, as HEAD moves on and aside (history %i)", async (seed) => {
    const { checkOut, spans, index } = worldWith(seed);
    for (const revision of ["b0~9", "b0", "b1"]) {
      const repository = checkOut(revision);
      expect(spans()).not.toEqual([]);
      for (const span of spans()) {
        const both = [blameByShortcuts(repository, span, index), blame(repository, span)] as const;
        const [jumped, walked] = await Effect.runPromise(Effect.all(both));
        expect(walked).toHaveLength(span.to);
        expect(jumped).toEqual(walked);
      }
    }
  });

  it.each(["c.ts", "a.ts"])("sees what befell a line between two renames, the last to %s", async (path) => {
    const world = new World();
    const text = (rate) => `import { table } from "./table.ts";\nexport const name = "shop";\nconst rate = ${rate};\n`;
    world.commit("Write", { "a.ts": text(1) });
    world.git(["mv", "a.ts", "b.ts"]);
    world.commit("Rename");
    world.commit("Raise", { "b.ts": text(2) });
    const reverted = world.commit("Revert", { "b.ts": text(1) });
    world.git(["mv", "b.ts", path]);
    const head = world.commit("Rename again");
    const repository = { root: world.project, commonDirectory: join(world.project, ".git"), head };
    const jump = blameByShortcuts(repository, { path, from: 1, to: 3 }, join(world.root, "changed-paths.db"));
    expect((await Effect.runPromise(jump))?.[2]).toMatchObject({ commit: reverted, path: "b.ts" });
  });

  it("jumps over any number of commits that leave a file alone, also when they came one by one", async () => {
    const world = new World();
    const [index, first] = [join(world.root, "changed-paths.db"), world.commit("First", { "a.ts": "a\n" })];
    const jumps = (head: string) => Effect.runPromise(shortcuts(index, world.project, head, ["a.ts"]));
    expect(await jumps(first)).toBe("");
    for (const text of ["one", "two", "three"]) {
      const head = world.commit("Other", { "b.ts": text });
      expect(await jumps(head)).toBe(`${head} ${first}\n`);
    }
  });

  it("takes no shortcut through a history that `git replace` has changed", async () => {
    const world = new World();
    const [, second, head] = ["a", "b", "c"].map((name) => world.commit(name, { [name]: "text\n" }));
    const repository = { root: world.project, commonDirectory: join(world.project, ".git"), head: head! };
    const jump = blameByShortcuts(repository, { path: "a", from: 1, to: 1 }, join(world.root, "changed-paths.db"));
    expect(await Effect.runPromise(jump)).toHaveLength(1);
    world.git(["replace", "--graft", second!]);
    expect(await Effect.runPromise(jump)).toBeUndefined();
  });

  it("passes over the commits in blame.ignoreRevsFile, however git is told to mark their lines", async () => {
    const world = new World();
    const first = world.commit("First", { "a.ts": "const total = 'one'\n" });
    const formatted = world.commit("Format", { "a.ts": 'const total = "one";\n' });
    world.git(["config", "blame.ignoreRevsFile", world.write("ignored", `${formatted}\n`)]);
    world.git(["config", "blame.markIgnoredLines", "true"]);
    const repository = { root: world.project, commonDirectory: "", head: formatted };
    expect(await Effect.runPromise(blame(repository, { path: "a.ts", from: 1, to: 1 }))).toEqual([
      { number: 1, text: 'const total = "one";', commit: first, path: "a.ts" },
    ]);
  });
});
