import { renameSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { auditLog } from "./assistant.ts";
import { diverged, numbered } from "./diverged.ts";
import type { World } from "./harness.ts";

/** Only the remote has the base's newest commit. */
const behindRemote = (mine: string, theirs: string) => {
  const world = diverged({ a: numbered(), notes: numbered() }, { a: mine }, { a: theirs, added: "new\n" });
  const remote = join(world.root, "remote.git");
  world.git(["clone", "--quiet", "--bare", ".", remote]);
  world.git(["remote", "add", "origin", remote]);
  world.git(["branch", "--force", "main", "main~"]);
  world.git(["update-ref", "refs/remotes/origin/main", "main"]);
  return world;
};
const apart = () => behindRemote(numbered({ 1: "mine" }), numbered({ 60: "theirs" }));
const clashing = () => behindRemote(numbered({ 1: "mine" }), numbered({ 1: "theirs" }));
const head = (world: World) => world.git(["rev-parse", "HEAD"]);
const type = (world: World, command: string) => {
  for (const step of command.split(" && ")) world.git(step.split(" ").slice(1), { env: { GIT_EDITOR: "true" } });
};

test.each([
  ["rebase", [], 1],
  ["merge", ["--merge"], 2],
])("a %s takes the fetched base, restores uncommitted work, and can be undone", async (method, flags, parents) => {
  const world = apart();
  const before = head(world);
  world.write("notes", numbered({ 1: "staged" }));
  world.write("fresh", "fresh\n");
  world.git(["add", "--all"]);
  world.write("notes", numbered({ 1: "staged", 60: "unstaged" }));
  const outcome = await world.json(["sync", "--auto", ...flags]);
  expect(outcome).toMatchObject({ status: "synced", method, base: "origin/main", behind: 1, stashed: true });
  expect(world.read("a")).toBe(numbered({ 1: "mine", 60: "theirs" }));
  expect(world.git(["log", "-1", "--format=%P"]).split(" ")).toHaveLength(parents);
  expect(world.git(["status", "--porcelain"])).toBe("A  fresh\nMM notes");
  expect(world.git(["stash", "list"])).toBe("");
  expect(await world.ok(["sync"])).toContain("up to date");
  type(world, outcome.undo);
  expect(head(world)).toBe(before);
  expect(world.read("notes")).toBe(numbered({ 1: "staged", 60: "unstaged" }));
});

test.each([[[]], [["--merge"]]])(
  "rule 4: sync %j pauses on a conflict, and the way back restores all",
  async (flags) => {
    const world = clashing();
    const before = head(world);
    world.write("notes", "dirty\n");
    const { code, stdout } = await world.run(["sync", "main", "--auto", ...flags]);
    expect(code).toBe(4);
    expect(stdout).toMatch(/paused on a conflict in a\..*agit resolve.*--continue/s);
    expect(await world.run(["sync", "--auto"])).toMatchObject({
      code: 4,
      stderr: expect.stringContaining("in progress"),
    });
    type(world, /To go back: (.*)/.exec(stdout)![1]!);
    expect([head(world), world.read("notes")]).toEqual([before, "dirty\n"]);
  },
);

test("uncommitted work that conflicts with the new base is reported and kept", async () => {
  const world = apart();
  const [before, dirty] = [head(world), numbered({ 1: "mine", 60: "dirty" })];
  world.write("a", dirty);
  const { code, stdout } = await world.run(["sync", "--auto", "--json"]);
  expect([code, JSON.parse(stdout)]).toMatchObject([4, { status: "stash-conflict", conflicts: ["a"] }]);
  expect((await world.run(["resolve"])).stdout).toContain("Stashed changes");
  type(world, JSON.parse(stdout).undo);
  expect([head(world), world.read("a")]).toEqual([before, dirty]);
});

test.each([[[]], [["--merge"]]])("sync %j loses nothing when an untracked file is in the way", async (flags) => {
  const world = apart();
  const before = head(world);
  world.write("added", "untracked\n");
  world.write("notes", "dirty\n");
  expect(await world.run(["sync", "--auto", ...flags])).toMatchObject({
    code: 4,
    stderr: expect.stringContaining("did not start"),
  });
  expect([head(world), world.read("added"), world.read("notes")]).toEqual([before, "untracked\n", "dirty\n"]);
});

test("rule 10: without approval the branch stays, and the log says why", async () => {
  const world = apart();
  const refs = () => world.git(["for-each-ref"]);
  const [before, unfetched] = [head(world), refs()];
  await world.ok(["sync", "--dry-run", "--auto"]);
  expect(refs()).toBe(unfetched);
  expect((await world.run(["sync", "-y"])).code).toBe(8);
  expect(await world.ok(["sync", "--dry-run"])).toContain("Would rebase 1 new commit");
  const declined = await world.terminal(["sync"], {
    answers: [
      ["decline", "p\r"],
      ["decline", "n\r"],
    ],
  });
  expect([declined.code, declined.stdout]).toEqual([1, expect.stringContaining("Work on main")]);
  expect(head(world)).toBe(before);
  await world.terminal(["sync"], { answers: [["decline", "y\r"]] });
  expect(head(world)).not.toBe(before);
  const answers = auditLog(world).flatMap((entry) => (entry["action"] === "git_rebase" ? entry["user_action"] : []));
  expect(answers).toEqual(["unanswered", "dry_run", "denied", "approved"]);
});

test("finds a base that was never fetched, works without a remote, and fails when the remote is gone", async () => {
  const world = apart();
  world.git(["-C", "../remote.git", "branch", "develop", "main"]);
  expect(await world.json(["sync", "develop", "--auto"])).toMatchObject({ status: "synced", base: "origin/develop" });
  expect((await world.run(["sync", "nope", "--auto"])).code).toBe(3);
  world.git(["remote", "set-url", "origin", join(world.root, "gone")]);
  expect((await world.run(["sync", "--auto"])).code).toBe(6);
  const local = diverged({}, { a: "a\n" }, { b: "b\n" });
  expect(await local.json(["sync", "--auto"])).toMatchObject({ status: "synced", base: "main", fetched: false });
  local.git(["switch", "--quiet", "main"]);
  expect(await local.ok(["sync"])).toContain("main is the base itself, and follows no remote branch");
});

test.each([
  ["the base adds", [], {}, { "conf/local": "theirs\n" }, {}],
  ["the base adds", ["--merge"], {}, { "conf/local": "theirs\n" }, {}],
  ["the branch stopped tracking", [], { "conf/local": "old\n" }, { b: "1\n" }, { "conf/local": null }],
])("an ignored file that %s is not overwritten by sync %j", async (_, flags, start, main, feature) => {
  const world = diverged({ a: "0\n", ...start }, { a: "1\n", ...feature }, main);
  world.write(".git/info/exclude", "conf/\n");
  world.write("conf/local", "the only copy\n");
  const { code, stderr } = await world.run(["sync", "--auto", ...flags]);
  expect([code, stderr, world.read("conf/local")]).toEqual([
    4,
    expect.stringContaining("conf/local"),
    "the only copy\n",
  ]);
  renameSync(join(world.project, "conf/local"), join(world.project, "conf/aside"));
  await world.ok(["sync", "--auto", ...flags]);
});
