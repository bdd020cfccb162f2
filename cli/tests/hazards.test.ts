// Ways in which tools of this kind have damaged a repository, lost history or broken a resume.
import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { madeUpSecrets } from "../../properties/support/secrets.ts";
import { recordsOf } from "../../properties/support/transcript.ts";
import { World } from "./harness.ts";
import { agentGit, claudeIn, idle, importAs, install, stopHook, turnsOf } from "./recording.ts";
import { founder, Machine } from "./team.ts";
import { code, WritingAgent } from "./writing-agent.ts";

const filesUnder = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
const contentsUnder = (folder) =>
  Object.fromEntries(filesUnder(folder).map((path) => [path, readFileSync(path, "hex")]));
const noise = (length) => createHash("shake256", { outputLength: length }).update("noise").digest("base64");
const resumed = async (world, ...args) => (await world.json(["resume", ...args, "--no-launch"])).path;

describe.concurrent("hazards", () => {
  test("recording and reading change no byte under .git, also inside a git hook and with a stale index", async () => {
    const world = new World();
    world.commit("Start", { "a.txt": "a\n", "b.txt": "b\n" });
    world.git(["branch", "side"]);
    world.commit("Ahead", { "b.txt": "main\n" });
    world.git(["checkout", "--quiet", "side"]);
    world.write("b.txt", "staged\n");
    world.git(["add", "b.txt"]);
    // Git refreshes the index for a file whose time alone has changed, unless it is told not to.
    utimesSync(join(world.project, "a.txt"), 1e9, 1e9);
    const gitFolder = join(world.project, ".git");
    Object.assign(world.env, { GIT_DIR: gitFolder, GIT_INDEX_FILE: join(gitFolder, "index") });
    const before = contentsUnder(gitFolder);
    await stopHook(world, claudeIn(world).turn("One"));
    world.write("AGENTS.md", "Be brief.\n");
    for (const command of [
      "files add AGENTS.md",
      "record Why",
      "status",
      "log",
      "why",
      "explain --no-ai",
      "check",
      "doctor",
    ]) {
      await world.ok(command.split(" "));
      expect(contentsUnder(gitFolder), command).toEqual(before);
    }
  });

  test("a signed thought is resumed whole, or not at all once a mask has changed it", async () => {
    const { alice, url } = await founder();
    const [{ line }, kept, broken] = [madeUpSecrets()[0], noise(300), noise(600).slice(400)];
    const transcript = claudeIn(alice).prompt("One").thinking("Plain", kept).reply("1");
    await alice.record(transcript.prompt("Two").thinking(line, broken).reply("2"), "work");
    await alice.ok(["push", "-y"]);
    const bob = await new Machine().join(url);
    const thoughts = async (machine) =>
      recordsOf(await resumed(machine, "work#2"))
        .flatMap(({ message }) => message?.content ?? [])
        .filter(({ type }) => type === "thinking")
        .map(({ thinking, signature }) => [thinking, signature]);
    expect(await thoughts(alice)).toEqual([
      ["Plain", kept],
      [line, broken],
    ]);
    expect(await thoughts(bob)).toEqual([["Plain", kept]]);
  });

  test("a fork after a compaction resumes with the summary, in a file that ends in a newline", async () => {
    const world = new World();
    await importAs(world, "work", claudeIn(world).turn("Ancient").compaction("Gist").turn("Recent").turn("Last"));
    for (const runtime of ["claude-code", "codex"]) {
      const text = world.read(await resumed(world, "work#2", "--as", runtime, "--branch", runtime));
      expect(text).toMatch(/Gist.*Recent.*\}\n$/s);
      expect(text).not.toMatch(/Ancient|Last/);
    }
  });

  test("a dangling parent, a replayed turn and half a character lose and double nothing", async () => {
    const world = new World();
    const transcript = claudeIn(world).turn("One", "cut at \ud83d");
    const replay = transcript.text;
    transcript.turn("Two").user("Three", { parentUuid: "00000000-0000-4000-8000-000000000000" }).reply("Done.");
    const path = install(world, transcript);
    const earlier = transcript.text;
    const text = earlier + replay + transcript.turn("Four").text.slice(earlier.length);
    writeFileSync(path, text);
    await world.ok(["import", idle(path), "--into", "work"]);
    expect(await turnsOf(world, "work")).toEqual(["One", "Two", "Three", "Four"]);
    const prompts = (await world.json(["view", "work"])).filter(({ kind }) => kind === "prompt");
    expect(prompts.map((prompt) => prompt.text)).toEqual(["One", "Two", "Three", "Four"]);
    expect(await world.ok(["export", "work", "--format", "native"])).toBe(text);
  });

  test("two non-Latin folders that share the client's folder get an agent each", async () => {
    const world = new World();
    for (const name of ["日本", "中国"]) {
      const project = join(world.root, name);
      mkdirSync(project);
      idle(install(world, claudeIn({ project }, name).turn(`In ${name}`)));
    }
    expect(readdirSync(join(world.home, ".claude", "projects"))).toHaveLength(1);
    await world.ok(["import", "--all"]);
    for (const name of ["日本", "中国"]) {
      expect(await world.json(["sessions"], { cwd: join(world.root, name) })).toMatchObject([{ title: `In ${name}` }]);
    }
  });

  test("a turn in a sibling worktree is behind its commit, and a later one in the main worktree is not", async () => {
    const world = new World();
    world.commit("Start", { "a.ts": code("base") });
    const side = join(world.root, "side");
    world.git(["worktree", "add", "--quiet", "-b", "side", side]);
    const [file_path, content] = [world.write(join(side, "tax.ts"), code("tax")), code("tax")];
    const transcript = claudeIn({ project: side }).prompt("Add tax").call("Write", { file_path, content });
    idle(install(world, transcript.result("Written").reply("Done.")));
    await world.ok(["import", "--into", "tax"], { cwd: side });
    await new WritingAgent(world, "other").write("Add rates", "rates.ts", code("rates")).record();
    world.git(["add", "."], { cwd: side });
    world.git(["commit", "--quiet", "--message", "Tax"], { cwd: side });
    expect(await world.json(["why", "side"])).toMatchObject({ turns: [{ ref: "tax#1" }] });
  });

  test("a hook needs neither another session nor its own earlier turns' bytes", async () => {
    const world = new World();
    const own = claudeIn(world).turn("One");
    await importAs(world, "other", claudeIn(world, "other").turn("Other"));
    const sessionFiles = () => filesUnder(join(world.agitHome, "logs")).filter((path) => /\/session\W/.test(path));
    const others = sessionFiles();
    await stopHook(world, own);
    expect(others.length).toBeGreaterThan(0);
    for (const path of new Set([...others, ...sessionFiles().filter((each) => each.endsWith(".bodies"))])) {
      writeFileSync(
        path,
        readFileSync(path).map((byte) => (byte === 10 ? byte : byte ^ 1)),
      );
    }
    await stopHook(world, own.turn("Two"));
    expect(agentGit(world, "log", "--format=%s", "--branches")).toContain("Two");
  });

  test("an image is stored once, however many turns are saved after it", async () => {
    const world = new World();
    const image = { type: "image", source: { type: "base64", media_type: "image/png", data: noise(500_000) } };
    const transcript = claudeIn(world).prompt([image]).reply("Seen.");
    for (const prompt of ["One", "Two", "Three"]) await stopHook(world, transcript.turn(prompt));
    for (const folder of ["agents", "logs"]) {
      const size = filesUnder(join(world.agitHome, folder)).reduce((sum, path) => sum + statSync(path).size, 0);
      expect(Math.floor(size / 500_000), folder).toBe(1);
    }
  });
});
