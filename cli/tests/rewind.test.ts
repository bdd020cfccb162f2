import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import * as Effect from "effect/Effect";
import { expect, test, vi } from "vitest";
import { layerAgent } from "../../adapters/agent.ts";
import { readPack } from "../../core/snapshots/contents.ts";
import { streamsUnder } from "../../core/snapshots/snapshot.ts";
import { World } from "./harness.ts";
import { install } from "./recording.ts";
import { filesIn, ShellAgent } from "./rewinding.ts";
import { founder, Machine } from "./team.ts";
import { code } from "./writing-agent.ts";

const start = (files = {}, world = new World()) => {
  world.commit("Start", { "a.txt": "a\n", "b.txt": "b\n", "lib/c.txt": "c\n", ".gitignore": "*.log\n", ...files });
  return { world, agent: new ShellAgent(world) };
};

const rewind = (world, ...args) => world.json(["rewind", "-y", ...args]);
const undo = (world, result, ...args) => world.json([...result.undo.split(" ").slice(1), "-y", ...args]);
const gitState = (world) => [readFileSync(join(world.project, ".git/index"), "hex"), world.git(["show-ref", "--head"])];
const reasons = ({ left }) => Object.fromEntries(left.map(({ path, reason }) => [path, reason]));
const contentCount = (world) => {
  const count = Effect.gen(function* () {
    const packs = yield* Effect.forEach(yield* streamsUnder("content/"), (pack) => readPack(pack));
    return packs.flat().length;
  });
  return Effect.runPromise(Effect.provide(count, layerAgent("alice/shop", { home: world.agitHome })));
};

test("every turn comes back with the same bytes and modes, in any order, and each rewind is undone", async () => {
  const { world, agent } = start();
  const states = [];
  for (const command of [
    "echo one >> a.txt; printf '\\0\\377\\1' > bin; chmod 600 bin; ln -s a.txt link; : > empty",
    "mv lib src; rm b.txt; chmod +x a.txt; echo x > $'odd \\n\"*ü'; echo y > $'lat\\xe9n'; echo z > ./-rf",
    "git add -A; git commit -qm Work; rm link; mkdir link; echo in > link/file; rm -r src; ln -s /nowhere src",
    "rm -r link bin; echo plain > link; echo last > a.txt; git add a.txt",
  ]) {
    await agent.run(command);
    states.push(filesIn(world.project));
  }
  const before = gitState(world);
  for (const turn of [1, 3, 2, 4, 1]) {
    const was = filesIn(world.project);
    const result = await rewind(world, agent.at(turn));
    expect(filesIn(world.project)).toEqual(states[turn - 1]);
    expect(await world.json(["log", result.ref])).toHaveLength(turn + 1);
    const undone = await undo(world, result);
    expect(filesIn(world.project)).toEqual(was);
    await undo(world, undone);
    expect(filesIn(world.project)).toEqual(states[turn - 1]);
  }
  expect(gitState(world)).toEqual(before);
}, 120_000);

test("it asks first, keeps what others did elsewhere, and overwrites their edits only by force", async () => {
  const { world, agent } = start();
  await agent.run("echo 1 > a.txt");
  world.write("between.txt", "mine\n");
  await agent.run("echo 2 > a.txt; echo 2 > b.txt");
  world.write("lib/c.txt", "mine\n");
  const untouched = filesIn(world.project);
  expect((await world.run(["rewind", agent.at(1)])).code).toBe(8);
  expect((await world.json(["rewind", agent.at(1), "--dry-run"])).changes).toHaveLength(2);
  expect((await world.run(["rewind", agent.at(1), "-y", "-b", "main"])).code).toBe(2);
  expect(filesIn(world.project)).toEqual(untouched);

  await new ShellAgent(world, "other").run("echo theirs > b.txt");
  const refused = await world.run(["rewind", agent.at(1), "-y"]);
  expect(refused).toMatchObject({ code: 4, stderr: expect.stringContaining("did not make: b.txt") });
  expect(await world.json(["sessions"])).toHaveLength(2);
  const forced = await rewind(world, agent.at(1), "--force");
  expect(reasons(forced)).toEqual({ "between.txt": "unrelated" });
  expect(["a.txt", "b.txt", "lib/c.txt", "between.txt"].map((path) => world.read(path)).join("")).toBe(
    "1\nb\nmine\nmine\n",
  );

  world.write("a.txt", "after the rewind\n");
  await expect(undo(world, forced)).rejects.toThrow("did not make: a.txt");
  await undo(world, forced, "--force");
  expect(world.read("b.txt")).toBe("theirs\n");
}, 60_000);

test("ignored, nested and capped files are never touched, and no symlink is followed", async () => {
  const { world, agent } = start();
  const outside = join(world.root, "outside");
  mkdirSync(outside);
  await agent.run("echo keep > old.log; echo small > grows; head -c 11M /dev/zero > shrinks; echo 1 > lib/c.txt");
  await agent.run(
    "echo '*.tmp' > .gitignore; echo t > x.tmp; head -c 11M /dev/zero > grows; echo small > shrinks;" +
      "echo t > Twin; ln Twin twin; git init -q inner; echo n > inner/file; rm -r lib",
  );
  symlinkSync(outside, join(world.project, "lib"));
  const result = await rewind(world, agent.at(1), "--force");
  expect(result.changes.map(({ path }) => path)).toEqual([".gitignore"]);
  expect(reasons(result)).toEqual({
    Twin: "twin",
    twin: "twin",
    grows: "large",
    shrinks: "large",
    "old.log": "ignored",
    "lib/c.txt": "blocked",
  });
  expect(["old.log", "x.tmp", "shrinks", "inner/file"].map((path) => world.read(path)).join("")).toBe(
    "keep\nt\nsmall\nn\n",
  );
  expect(statSync(join(world.project, "grows")).size).toBe(11 * 2 ** 20);
  expect(readdirSync(outside)).toEqual([]);
}, 60_000);

test("a rename to another case loses no file, a submodule's stand-in is seen, and an undo is whole", async () => {
  const { world, agent } = start({ Name: "name\n" });
  await agent.run(
    "mkdir sub; git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),sub;" +
      "echo 1 > kept.log; git add -f kept.log; git commit -qm Sub",
  );
  // The hard link stands for a file system on which case does not count.
  await agent.run(
    "git mv Name name; git rm -q --cached kept.log; git commit -qm Case; echo 2 > kept.log; : > .gitignore;" +
      "rmdir sub; echo plain > sub; : > 'odd\\.git'",
  );
  execFileSync("ln", ["name", "Name"], { cwd: world.project });
  const was = filesIn(world.project);
  const result = await rewind(world, agent.at(1));
  expect(result.changes.map(({ path }) => path)).toEqual([".gitignore", "kept.log", "sub"]);
  expect(reasons(result)).toEqual({ Name: "twin", name: "twin", "odd\\.git": "unreadable" });
  await undo(world, result);
  expect(filesIn(world.project)).toEqual(was);
});

test("a committed file comes back as git checks it out", async () => {
  const world = new World();
  for (const side of ["clean", "smudge"]) world.git(["config", `filter.rot.${side}`, "tr a-z n-za-m"]);
  const attributes = "*.bat text eol=crlf\n*.rot filter=rot\n";
  const { agent } = start({ ".gitattributes": attributes, "x.bat": "one\r\n", "x.rot": "plain\n" }, world);
  await agent.run("true");
  const first = filesIn(world.project);
  await agent.run("echo two > x.bat; echo other > x.rot; git commit -qam Work");
  await agent.run("echo '*.bat text eol=crlf' > .gitattributes; echo more > x.rot");
  await rewind(world, agent.at(1));
  expect(filesIn(world.project)).toEqual(first);
});

test("what is missing is an error that names it, and no file changes", async () => {
  const { world, agent } = start();
  const lost = world.git(["rev-parse", "HEAD"]);
  await agent.run("echo 1 > a.txt");
  await agent.run(
    "echo 2 > b.txt; git commit -qa --amend -m Other; git reflog expire --expire=now --all; git gc -q --prune=now",
  );
  await agent.run("echo 3 > a.txt");
  await agent.run("echo 4 > a.txt; echo new > new.txt");
  const state = filesIn(world.project);
  await expect(rewind(world, agent.at(1))).rejects.toThrow(new RegExp(`commit ${lost}.*differed: a.txt`));
  const doomed = readdirSync(world.agitHome, { recursive: true, encoding: "utf8" }).filter((path) =>
    /content.[0-9a-f-]{36}/.test(path),
  );
  for (const path of doomed) rmSync(join(world.agitHome, path), { recursive: true, force: true });
  await expect(rewind(world, agent.at(3))).rejects.toThrow("copy of a.txt is missing");
  await world.ok(["config", "set", "snapshots", "false"]);
  await agent.run("true");
  await expect(rewind(world, agent.at(5))).rejects.toThrow(/no code snapshot[^]*#4/);
  expect(filesIn(world.project)).toEqual(state);
  await expect(world.ok(["doctor"])).rejects.toThrow("lost their copy of a.txt, new.txt");
  await world.run(["doctor", "--repair"]);
  await world.ok(["doctor"]);
  expect(reasons(await rewind(world, agent.at(3)))).toEqual({ "a.txt": "lost", "new.txt": "lost" });
  await world.ok(["forget", (await world.json(["sessions"])).find(({ turns }) => turns === 3).ref, "-y"]);
  await world.ok(["forget", agent.id, "-y"]);
}, 60_000);

test("the hook writes nothing of the user's, runs git there once, and reports a snapshot that fails", async () => {
  const { world, agent } = start();
  const [before, trace] = [gitState(world), join(world.root, "trace")];
  // As in a client that one of git's own hooks started.
  const inherited = { GIT_DIR: join(world.project, ".git"), GIT_INDEX_FILE: join(world.project, ".git/index") };
  Object.assign(world.env, { GIT_TRACE: trace, ...inherited });
  await agent.run("touch b.txt; echo 1 > a.txt");
  expect(readFileSync(trace, "utf8").match(/built-in: git (?:status|rev-parse|config|ls-files|diff)/g)).toHaveLength(1);
  expect(gitState(world)).toEqual(before);
  await agent.run("echo garbage > .git/index");
  rmSync(join(world.project, ".git/index"));
  expect((await world.json(["sessions"]))[0].turns).toBe(2);
  expect(await world.ok(["status"])).toContain("A turn got no code snapshot: git status failed");
});

test("a turn whose reply is late gets the code of when it ended", async () => {
  const { world, agent } = start();
  agent.prompt("Change a").call("Bash", { command: "./work" });
  agent.result("ok");
  world.write("a.txt", "at the end\n");
  const about = { session_id: agent.id, transcript_path: install(world, agent), cwd: world.project };
  const stdin = JSON.stringify({ ...about, hook_event_name: "Stop", last_assistant_message: "Changed." });
  await world.ok(["hook", "claude-code"], { stdin });
  world.write("a.txt", "later\n");
  install(world, agent.reply("Changed.").bookkeeping());
  await vi.waitFor(() => world.ok(["fork", agent.at(1), "-b", "x", "--worktree", "../x"]), 15_000);
  expect(world.read("../x/a.txt")).toBe("at the end\n");
}, 30_000);

test("fork --worktree and diff --code give a turn's code, and leave this folder alone", async () => {
  const { world, agent } = start();
  await agent.run("echo 1 >> a.txt; rm b.txt; echo new > n.txt; chmod +x n.txt");
  const first = filesIn(world.project);
  await agent.run(
    "git add -A; git commit -qm Work; echo 2 >> a.txt; rm n.txt; echo more > 'm m.txt'; chmod +x lib/c.txt",
  );
  const second = filesIn(world.project);
  const { worktree } = await world.json(["fork", agent.at(1), "-b", "alt", "--worktree", "../alt"]);
  expect([filesIn(worktree), filesIn(world.project)]).toEqual([first, second]);
  expect((await world.run(["fork", agent.at(1), "-b", "alt", "--worktree", "../again"])).code).toBe(4);
  expect(existsSync(join(world.root, "again"))).toBe(false);
  world.git(["apply"], { cwd: worktree, stdin: await world.ok(["diff", "alt", agent.at(2), "--code"]) });
  expect(filesIn(worktree)).toEqual(second);
}, 30_000);

test("why finds the turn whose shell command wrote a line, and none for a person's", async () => {
  const { world, agent } = start({ "tax.js": code("old") });
  world.write("../lines", code("tax"));
  await agent.run("true", "Look around");
  world.write("mine.js", code("mine"));
  await agent.run("cat ../lines >> tax.js", "Add the tax");
  await agent.run("true", "Look again");
  world.commit("Tax");
  const prompts = async (line) => (await world.json(["why", line])).turns.map(({ prompt }) => prompt);
  expect(await prompts("tax.js:5")).toEqual(["Add the tax"]);
  expect([await prompts("tax.js:1"), await prompts("mine.js:1")]).toEqual([[], []]);
}, 30_000);

test("a content is stored once, survives init and a change of store, and goes with its last session", async () => {
  const { world, agent } = start();
  await agent.run("echo shared > a.txt; cp a.txt copy.txt; echo private > p.txt");
  await agent.run("rm p.txt");
  const other = new ShellAgent(world, "other");
  await other.run("true");
  await other.run("echo next > a.txt");
  expect(await contentCount(world)).toBe(3);
  await world.ok(["forget", agent.id, "-y"]);
  expect(await contentCount(world)).toBe(2);
  await other.run("echo open > o.txt");
  // An agent that has snapshots of its own already.
  const elsewhere = { cwd: join(world.root, "elsewhere") };
  world.git(["init", "--quiet", elsewhere.cwd]);
  await world.ok(["init", "team/store"], elsewhere);
  await new ShellAgent(world, "third", elsewhere.cwd).run("echo there > t.txt");
  await world.ok(["init", "team/store"]);
  // Back and forth, so that a pack grows after it was copied.
  await world.ok(["init", "alice/shop"]);
  await new ShellAgent(world, "fourth").run("echo later > l.txt");
  await world.ok(["init", "team/store"]);
  await world.ok(["store", "migrate", "level"]);
  await world.ok(["doctor"]);
  await rewind(world, other.at(1));
  expect(world.read("a.txt")).toBe("shared\n");
}, 60_000);

test("code leaves only with push --code, masked, and a masked file is not passed off as the original", async () => {
  const { alice, url } = await founder("hub");
  const { agent } = start({}, alice);
  const secret = `ghp_${"aB3dE5gH7jK9".repeat(3)}`;
  await agent.run(`echo 'key = "${secret}"' > conf.py; echo unshared-words > a.txt; echo A=hidden-value > .env`);
  await alice.ok(["push", "-y"]);
  expect(alice.objects(url)).not.toContain("unshared-words");
  const bob = new Machine();
  execFileSync("git", ["pull", "--quiet", alice.project], { cwd: bob.project, env: bob.env });
  await bob.join(url);
  const ref = `${(await bob.json(["sessions"]))[0].ref}#1`;
  await expect(rewind(bob, ref)).rejects.toThrow("agit push --code");

  expect((await alice.run(["push", "--code"])).code).toBe(8);
  expect((await alice.json(["push", "--code", "-y"])).code).toMatchObject({ sent: 1, keptBack: [".env"] });
  expect((await alice.json(["push", "--code"])).code.sent).toBe(0);
  expect(alice.objects(url)).not.toMatch(new RegExp(`${secret}|hidden-value`));
  expect(reasons(await rewind(bob, ref))).toEqual({ ".env": "secret", "conf.py": "masked" });
  expect(bob.read("a.txt")).toBe("unshared-words\n");
  expect((await rewind(bob, ref, "--force")).changes).toMatchObject([{ path: "conf.py", masked: true }]);
  expect(bob.read("conf.py")).toMatch(/^key = "\[masked:[a-z-]+\]"\n$/);
  const redacted = await alice.json(["redact"], { stdin: "unshared-words\nhidden-value\n" });
  expect(redacted.code).toEqual([
    { path: "a.txt", published: true },
    { path: ".env", published: false },
  ]);
}, 60_000);
