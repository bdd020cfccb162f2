import { chmodSync, rmSync } from "node:fs";
import { join } from "node:path";
import * as Effect from "effect/Effect";
import { describe, expect, test } from "vitest";
import { layerAgent } from "../../adapters/agent.ts";
import { EventStore } from "../../core/log/event-store.ts";
import { draftStream } from "../../core/merge/draft.ts";
import { ClaudeTranscript } from "../../properties/support/claude-transcript.ts";
import { uuidOf } from "../../properties/support/transcript.ts";
import { Forked } from "./merging.ts";
import { founder, Machine, talk } from "./team.ts";

const begin = ["merge", "exp", "--into", "work", "--manual"];
const refsOf = ({ turns }) => turns.map(({ ref }) => ref);

describe("a manual merge", () => {
  test("ends in a two-parent commit, with markers around the picks and the summary", async () => {
    const world = await new Forked().recordBoth();
    const parents = world.agentGit("rev-parse", "work", "exp");
    expect(refsOf(await world.json(begin))).toEqual(["exp#2", "exp#3", "exp#4"]);
    expect((await world.run(begin)).code).toBe(4);
    await world.ok(["merge", "pick", "exp#-1", "exp#1..#3"]);
    await world.ok(["merge", "drop", "2"]);
    const refused = await Promise.all(
      ["exp#1", "exp#9", "exp#3.1"].map((ref) => world.run(["merge", "pick", "exp#2", ref])),
    );
    expect(refused.map(({ code }) => code)).toEqual([4, 3, 2]);
    expect((await world.run(["merge", "--continue"])).stderr).toContain("no summary");
    await world.ok(["merge", "summary", "-m", "An index mends it."]);
    const { commit } = await world.json(["merge", "--continue"]);
    expect(world.agentGit("rev-parse", "work", "work^1", "work^2")).toBe(`${commit}\n${parents}`);
    const view = (await world.json(["view", "work"])).slice(4);
    expect(view.map(({ kind, text }) => (/^merge_(start|end)/.test(kind) ? kind : text))).toEqual([
      "merge_start",
      "Add an index",
      "Ten times faster.",
      "Tidy up",
      "Tidied.",
      "An index mends it.",
      "merge_end",
    ]);
    expect((await world.run(["merge", "--status"])).code).toBe(4);
  });

  test("offers no turn twice, in either direction, and none that was reverted", async () => {
    const world = await new Forked().recordBoth();
    await world.ok(["revert", "exp#2"]);
    await world.mergeByHand("exp", "work", ["exp#3"], "One");
    expect(refsOf(await world.json(["merge", "work", "--into", "exp", "--manual"]))).toEqual(["work#2"]);
    expect(await world.ok(["status"])).toContain("merge of sessions is in progress");
    await world.ok(["merge", "--abort"]);
    expect(await world.json(["status"])).toMatchObject({ merging: false });
    expect(refsOf(await world.json(begin))).toEqual(["exp#4"]);
    await world.ok(["merge", "--abort"]);
    await world.mergeByHand("exp", "work", ["exp"], "Two");
    expect(await world.ok(begin)).toContain("Nothing to merge");
  });

  test("refuses a target that moved, and keeps the draft", async () => {
    const world = await new Forked().recordBoth();
    await world.ok(begin);
    await world.ok(["merge", "pick", "exp#3"]);
    await world.ok(["merge", "summary", "-m", "Kept"]);
    world.work.turn("Meanwhile").write(world.root);
    const refused = await world.run(["merge", "--continue"]);
    expect([refused.code, refused.stderr]).toEqual([4, expect.stringContaining("has moved")]);
    expect(await world.json(["merge", "--status"])).toMatchObject({ summary: "Kept", targetMoved: true });
    await world.ok(["merge", "--refresh"]);
    expect((await world.json(["merge", "--continue"])).picked).toEqual(["exp#3"]);
    expect((await world.json(["log", "work"])).slice(0, 2).map(({ subject }) => subject)).toEqual([
      "Merge exp into work",
      "Meanwhile",
    ]);
  });

  test("is over once its entry is in the log, even if a crash left the draft", async () => {
    const world = await new Forked().recordBoth();
    const inStore = (use) =>
      Effect.runPromise(Effect.provide(EventStore.use(use), layerAgent("alice/shop", { home: world.agitHome })));
    await world.ok(begin);
    await world.ok(["merge", "summary", "-m", "Once"]);
    const draft = await inStore((store) => store.read(draftStream));
    await world.ok(["merge", "--continue"]);
    await inStore((store) => store.append(draftStream, 0, draft));
    expect((await world.run(["merge", "--refresh"])).stderr).toContain("No merge");
  });

  test("lists candidates, and points to git when code is meant", async () => {
    const world = await new Forked().recordBoth();
    const bare = await world.run(["merge"]);
    expect([bare.code, bare.stderr]).toEqual([8, expect.stringContaining("exp (a fork of work)")]);
    expect((await world.run(["merge", "exp", "--into", "exp"])).stderr).toContain("--into work");
    world.commit("One");
    world.git(["switch", "--quiet", "-c", "feature"]);
    world.commit("Two", { a: "a" });
    world.git(["switch", "--quiet", "main"]);
    expect((await world.run(["merge", "feature"])).stderr).toContain("git merge feature");
    world.git(["merge", "--no-ff", "--no-commit", "feature"]);
    expect((await world.run(["merge", "--continue"])).stderr).toContain("git merge --continue");
  });
});

/** Two sessions that began on rival commits of main, each made from `base`. A null removes the file. */
const rivals = async (base, ours, theirs) => {
  const world = new Forked();
  await world.ok(["init", "alice/shop"]);
  const repository = (await world.ok(["path"])).trim();
  const commit = (files) => {
    for (const [path, content] of Object.entries(files)) {
      if (content === null) rmSync(join(repository, path));
      else world.write(join(repository, path), content);
    }
    world.agentGit("add", "--all");
    world.agentGit("commit", "--quiet", "--message", "Files");
  };
  commit(base);
  commit(ours);
  await world.record("work", world.work);
  world.agentGit("reset", "--quiet", "--hard", "main~");
  commit(theirs);
  await world.record("exp", new ClaudeTranscript({ id: uuidOf("rival"), cwd: world.project }).turn("Elsewhere"));
  const files = () =>
    world
      .agentGit("ls-tree", "-r", "-z", "--name-only", "work")
      .split("\0")
      .filter((path) => /^(?!turns|merges)./.test(path));
  return { world, repository, files };
};

describe("shared files", () => {
  test("merge three-way, and the log rebuilds the commit", async () => {
    const { world, repository, files } = await rivals(
      { "AGENTS.md": "a\nb\nc\nd\ne\n", "memory/old.md": "old" },
      { "AGENTS.md": "A\nb\nc\nd\ne\n" },
      { "AGENTS.md": "a\nb\nc\nd\nE\n", "memory/old.md": null, 'skills/é "q"/SKILL.md': "new" },
    );
    await world.mergeByHand("exp", "work", [], "Files only");
    expect(await world.ok(["show", "work:AGENTS.md"])).toBe("A\nb\nc\nd\nE\n");
    expect(files()).toEqual(["AGENTS.md", 'skills/é "q"/SKILL.md']);
    await world.ok(["files", "apply", "work"]);
    expect(world.read("CLAUDE.md")).toBe("A\nb\nc\nd\nE\n");
    const refs = world.agentGit("for-each-ref");
    rmSync(repository, { recursive: true });
    await world.ok(["path"]);
    expect(world.agentGit("for-each-ref")).toBe(refs);
  });

  test("stop the merge until each conflict is resolved", async () => {
    const { world, files } = await rivals(
      { "AGENTS.md": "base\n", "memory/gone.md": "base\n" },
      { "AGENTS.md": "ours\n", "memory/gone.md": "edited\n", "memory/x/y.md": "in a folder" },
      { "AGENTS.md": "theirs\n", "memory/gone.md": null, "memory/x": "a file" },
    );
    const { conflicts } = await world.json(begin);
    expect(conflicts.map(({ path }) => path)).toEqual(["AGENTS.md", "memory/gone.md", "memory/x"]);
    await world.ok(["merge", "summary", "-m", "Reconciled"]);
    expect((await world.run(["merge", "--continue"])).code).toBe(4);
    const marked = await world.ok(["merge", "resolve", "AGENTS.md"]);
    expect(marked).toBe("<<<<<<< work\nours\n=======\ntheirs\n>>>>>>> exp\n");
    expect((await world.run(["merge", "resolve", "AGENTS.md", "--from", world.write("edit", marked)])).code).toBe(2);
    await world.ok(["merge", "resolve", "AGENTS.md", "--from", world.write("edit", "both\n")]);
    for (const path of ["memory/gone.md", "memory/x"]) await world.ok(["merge", "resolve", path, "--take", "source"]);
    await world.ok(["merge", "--continue"]);
    expect(await world.ok(["show", "work:AGENTS.md"])).toBe("both\n");
    expect(files()).toEqual(["AGENTS.md", "memory/x"]);
    const back = await world.json(["merge", "work", "--into", "exp", "--manual"]);
    expect(back).toMatchObject({ conflicts: [], files: ["AGENTS.md"] });
  });

  test("that two machines changed reach a clone as they were merged", async () => {
    const { alice, url } = await founder();
    const edit = (machine, files) => {
      for (const [path, content] of Object.entries(files)) machine.write(join(machine.repository, path), content);
      return machine.ok(["files", "commit", "-m", "Edit"]);
    };
    await edit(alice, { "AGENTS.md": "base\n", "memory/old.md": "old" });
    await alice.ok(["push", "-y"]);
    const bob = await new Machine().join(url);
    await edit(alice, { "AGENTS.md": "alice\n" });
    await alice.record(talk("work", "one"), "work");
    await alice.ok(["push", "-y"]);
    rmSync(join(bob.repository, "memory/old.md"));
    chmodSync(bob.write(join(bob.repository, "skills/é/run.sh"), "true\n"), 0o755);
    await edit(bob, { "AGENTS.md": "bob\n" });
    await bob.record(talk("exp", "two"), "exp");
    const pulled = await bob.run(["pull"]);
    expect(pulled.code).toBe(4);
    const theirs = / merge (\w{12})/.exec(pulled.stdout + pulled.stderr)[1];
    expect(() => bob.git(["-C", bob.repository, "merge", theirs])).toThrow("merge");
    await edit(bob, { "AGENTS.md": "both\n" });

    await bob.ok(begin);
    await bob.ok(["merge", "resolve", "AGENTS.md", "--take", "source"]);
    await bob.ok(["merge", "summary", "-m", "Joined"]);
    await bob.ok(["doctor"]);
    await bob.ok(["merge", "--continue"]);
    await bob.ok(["push", "-y"]);
    const carol = await new Machine().join(url);
    rmSync(carol.repository, { recursive: true });
    await carol.ok(["path"]);
    expect(carol.tips()).toEqual(bob.tips());
    expect(carol.git(["-C", carol.repository, "diff", "--name-status", "work~", "work"])).toMatch(
      /^M\tAGENTS.md\nD\tmemory/,
    );
    expect(carol.git(["-C", carol.repository, "ls-tree", "-r", "work", "skills"])).toMatch(/^100755/);
    await Promise.all([bob.ok(["doctor"]), carol.ok(["doctor"])]);
  });
});
