import { appendFileSync, existsSync, mkdirSync, readFileSync, rmSync, statSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { ClaudeTranscript } from "../../properties/support/claude-transcript.ts";
import { CodexTranscript } from "../../properties/support/codex-transcript.ts";
import { madeUpSecrets } from "../../properties/support/secrets.ts";
import { uuidOf } from "../../properties/support/transcript.ts";
import { World } from "./harness.ts";
import { agentGit, claudeIn, idle, install, turnsOf } from "./recording.ts";

const native = async (world, ref) => (await world.run(["export", ref, "--format", "native"])).bytes;

describe.concurrent("import", () => {
  test.for(["fs", "level"])("makes each turn one commit on a session branch, on the %s store", async (store) => {
    const world = new World({ env: { AGIT_STORE: store } });
    const path = idle(install(world, claudeIn(world).turn("Add a cart").turn("Raise the tax")));
    await world.ok(["import"]);
    const [session] = await world.json(["sessions"]);
    const branch = `add-a-cart-${uuidOf("session").slice(0, 8)}`;
    expect(session).toMatchObject({
      ref: `alice/shop@${branch}`,
      runtime: "claude-code",
      title: "Add a cart",
      turns: 2,
    });
    expect(agentGit(world, "log", "--format=%s", `main..${branch}`)).toBe("Raise the tax\nAdd a cart");
    expect(agentGit(world, "ls-tree", "-r", "main")).toBe("");
    expect(agentGit(world, "status", "--porcelain", "--branch")).toBe("## main");
    expect((await world.json(["log", branch]))[0].commit).toBe(agentGit(world, "rev-parse", branch));
    agentGit(world, "fsck", "--strict");
    expect(await world.json(["import"])).toMatchObject({ newTurns: 0 });
    const bytes = readFileSync(path);
    rmSync(path);
    expect(await native(world, branch)).toEqual(bytes);
    expect(statSync(join(world.agitHome, "logs")).mode & 0o077).toBe(0);
  });

  test("gives the same commits on another machine, and again when the repository is lost", async () => {
    const [one, other] = [new World(), new World({ env: { AGIT_STORE: "level", TZ: "Asia/Tokyo" } })];
    const transcript = new ClaudeTranscript().turn("One").turn("Two");
    for (const world of [one, other]) await world.ok(["import", idle(transcript.write(world.root)), "--into", "exp"]);
    const tip = agentGit(one, "rev-parse", "exp");
    expect(agentGit(other, "rev-parse", "exp")).toBe(tip);
    rmSync(join(one.agitHome, "agents"), { recursive: true });
    await one.ok(["path"]);
    expect(agentGit(one, "rev-parse", "exp")).toBe(tip);
  });

  test("--all gives each project its agent, and a worktree its repository's", async () => {
    const world = new World();
    world.commit("Start");
    const [worktree, namesake] = [join(world.root, "side"), join(world.root, "日本", "shop")];
    world.git(["worktree", "add", "--quiet", worktree]);
    mkdirSync(namesake, { recursive: true });
    install(world, claudeIn(world).turn("Here"));
    await world.ok(["import"]);
    install(world, new CodexTranscript({ cwd: worktree }).turn("In the worktree"));
    install(world, new ClaudeTranscript({ id: uuidOf("far"), cwd: namesake }).turn("Elsewhere"));
    const homeless = new ClaudeTranscript({ id: uuidOf("homeless"), cwd: namesake }).turn("Who knows where");
    const path = install(world, homeless);
    world.write(
      path,
      world
        .read(path)
        .replaceAll(/"cwd":"[^"]*",?/g, "")
        .replaceAll(",}", "}"),
    );
    await world.ok(["import", "--all"]);
    expect(await world.json(["agents"])).toMatchObject([
      { name: "alice/shop", sessions: 2, current: true },
      { name: "alice/shop-2", sessions: 1, current: false },
      { name: "alice/unknown-project", sessions: 1, current: false },
    ]);
  });

  test("holds back a turn in flight and a torn line, until they are whole or idle", async () => {
    const world = new World();
    const transcript = claudeIn(world).turn("One").prompt("Two").call("Bash", { command: "ls" });
    const path = install(world, transcript);
    expect((await world.json(["import"])).sessions).toMatchObject([{ turns: 1, inFlight: true }]);
    const whole = transcript.result("a").reply("Listed.").bytes;
    world.write(path, whole.subarray(0, -20));
    expect(await world.run(["import"])).toMatchObject({
      stdout: "Nothing new in 1 session.\n",
      stderr: expect.stringContaining("1 turn in flight"),
    });
    expect(await turnsOf(world)).toEqual(["One"]);
    idle(path);
    await world.ok(["import"]);
    expect(await native(world, "@")).toEqual(readFileSync(path));
    world.write(path, whole);
    await world.ok(["import"]);
    expect((await world.json(["view", "@"])).at(-1)).toMatchObject({ kind: "reply", text: "Listed." });
    expect(await native(world, "@")).toEqual(readFileSync(path));
  });

  test("refuses a rewritten transcript with exit 7, and --fork keeps both", async () => {
    const world = new World();
    const transcript = claudeIn(world).turn("One").turn("Two", "Yes.");
    const path = install(world, transcript);
    await world.ok(["import", path, "--into", "exp"]);
    const tip = agentGit(world, "rev-parse", "exp");
    world.write(path, claudeIn(world).turn("One").turn("Other").turn("Three").text);
    for (const command of [["settle", "exp"], ["import"]]) {
      expect(await world.run(command)).toMatchObject({ code: 7, stderr: expect.stringContaining("settle exp --fork") });
    }
    expect(await world.json(["sessions"])).toHaveLength(1);
    const [{ ref }] = await world.json(["settle", "exp", "--fork"]);
    expect(await turnsOf(world, ref)).toEqual(["One", "Other", "Three"]);
    expect(await native(world, ref)).toEqual(readFileSync(path));
    expect(agentGit(world, "rev-parse", "exp")).toBe(tip);
    expect(agentGit(world, "merge-base", "exp", ref.split("@")[1])).toBe(agentGit(world, "rev-parse", "exp~"));
    truncateSync(path, 2000);
    expect((await world.run(["settle", ref])).code).toBe(7);
  });

  test("tells a script of a bad file beside a good one", async () => {
    const world = new World();
    const files = [world.write("notes.txt", "Hello\n"), claudeIn(world).turn("One").write(world.root)];
    const { code, stdout } = await world.run(["import", ...files, "--json"]);
    expect([code, JSON.parse(stdout)]).toMatchObject([1, { newTurns: 1, error: { code: 1 } }]);
  });

  test("takes an earlier snapshot of a session for nothing new", async () => {
    const world = new World();
    const transcript = claudeIn(world).turn("One");
    const early = transcript.write(world.root, "early.jsonl");
    await world.ok(["import", transcript.turn("Two").write(world.root, "late.jsonl")]);
    expect(await world.json(["import", early])).toMatchObject({ newTurns: 0, errors: [] });
  });

  test.for([
    ["/branch", (world) => claudeIn(world), (original) => original.fork(uuidOf("fork"))],
    ["--fork-session", (world) => claudeIn(world), (original) => original.fork(uuidOf("fork"), { marked: false })],
    ["Codex", (world) => new CodexTranscript({ cwd: world.project }), (original) => original.fork(uuidOf("fork"))],
  ])("makes a fork by %s an agit fork, with no turn counted twice", async ([, start, fork]) => {
    const world = new World();
    const original = start(world).turn("One").turn("Two");
    const copy = fork(original).turn("Left");
    install(world, original.turn("Right"));
    const path = install(world, copy);
    expect(await world.json(["import"])).toMatchObject({ newTurns: 4 });
    expect(await turnsOf(world, copy.id)).toEqual(["One", "Two", "Left"]);
    expect(await turnsOf(world, original.id)).toEqual(["One", "Two", "Right"]);
    expect(await native(world, copy.id)).toEqual(readFileSync(path));
  });

  test("keeps sub-agents and side files with their turn, as they grow", async () => {
    const world = new World();
    const transcript = claudeIn(world).turn("Delegate");
    const subagent = transcript.subagent("a1").turn("Survey");
    const path = install(world, transcript);
    install(world, subagent);
    world.write(path.replace(".jsonl", "/tool-results/long.txt"), "1\n2\n");
    await world.ok(["import"]);
    const side = install(world, subagent.turn("Go on"));
    install(world, transcript.turn("Next"));
    await world.ok(["import"]);
    expect((await world.json(["log", "@"])).map(({ kind }) => kind)).toEqual(["turn", "turn"]);
    await world.ok(["export", "@", "--format", "native", "--folder", "out"]);
    expect(world.read(`out/${transcript.id}/subagents/agent-a1.jsonl`)).toBe(world.read(side));
    expect(world.read(`out/${transcript.id}/tool-results/long.txt`)).toBe("1\n2\n");
  });

  test("reads CRLF, a BOM, blank and damaged lines, keeps their bytes and reports the damage", async () => {
    const world = new World();
    const lines = claudeIn(world).turn("One").turn("Two").turn("Three").text.trimEnd().split("\n");
    const text = `\uFEFF${lines.slice(0, 5).join("\r\n\r\n")}${lines[5]}\n\0\0\0${lines[6]}\n{"cut\n${lines.slice(7).join("\n")}`;
    const { code, stderr } = await world.run(["import", world.write("файл.jsonl", text)]);
    expect({ code, stderr }).toEqual({ code: 0, stderr: expect.stringMatching(/several records, and 2 more lines/) });
    expect(await turnsOf(world)).toEqual(["One", "Two", "Three"]);
    expect(await native(world, "@")).toEqual(Buffer.from(text));
  });

  test("says what is no transcript or has no turns, and goes on with the rest", async () => {
    const world = new World();
    const files = [
      world.write("notes.jsonl", '{"todo":"milk"}\n'),
      idle(claudeIn(world, "quiet").localCommand("model", "Set").write(world.root)),
      claudeIn(world).turn("One").write(world.root),
    ];
    const { code, stderr } = await world.run(["import", ...files]);
    expect(code).toBe(1);
    expect(stderr).toMatch(/has no turns.*notes.jsonl is not a transcript/s);
    expect(await world.json(["sessions"])).toMatchObject([{ title: "One" }]);
    expect((await world.run(["import", "missing.jsonl"])).code).toBe(3);
    for (const id of ["a", "b"]) idle(install(world, claudeIn(world, id).localCommand("model", "Set")));
    expect((await world.run(["import"])).stderr).toMatch(/^Also kept 2 transcripts with no turns.*\n$/);
  });

  test("leaves no secret in any git object or branch name, also one that is recognised only later", async () => {
    const world = new World();
    const secrets = madeUpSecrets(7);
    const transcript = claudeIn(world).turn("Log in with marmaladeQuokka please", "I used marmaladeQuokka.");
    const path = install(world, transcript);
    await world.ok(["import"]);
    for (const { line } of secrets) transcript.prompt(line).call("Bash", { command: line }).result(line).reply("Done.");
    install(world, transcript.turn("DB_PASSWORD=marmaladeQuokka"));
    await world.ok(["import"]);
    const inGit = agentGit(world, "cat-file", "--batch-all-objects", "--batch") + agentGit(world, "for-each-ref");
    const exported = (await world.ok(["export", "@"])) + (await world.ok(["export", "@", "--format", "json"]));
    for (const text of [inGit, exported]) {
      expect(text.match(/.{0,40}marmaladeQuokka.{0,40}/gi)).toBeNull();
      expect(secrets.filter(({ value }) => text.includes(JSON.stringify(value).slice(1, -1)))).toEqual([]);
    }
    expect(await native(world, "@")).toEqual(readFileSync(path));
  });

  test("leaves another tool's repository and a newer format alone", async () => {
    const world = new World();
    const theirs = world.write(join(world.agitHome, "agents", "alice", "shop", "theirs"), "x");
    install(world, claudeIn(world).turn("One"));
    expect(await world.ok(["import"])).toContain("alice/shop-2");
    expect(existsSync(join(theirs, "..", ".git"))).toBe(false);
    world.write(join(world.agitHome, "logs", "alice", "shop-2", "agent.json"), '{"format":2}');
    expect(await world.run(["sessions"])).toMatchObject({ code: 1, stderr: expect.stringContaining("format 2") });
  });

  test("init brings along what was recorded, into a new agent or one that exists", async () => {
    const world = new World();
    const transcript = claudeIn(world).turn("One");
    install(world, transcript);
    await world.ok(["import"]);
    await world.ok(["init", "acme/store"]);
    await world.ok(["init", "acme/all"], { cwd: world.home });
    await world.ok(["init", "acme/all"]);
    install(world, transcript.turn("Two"));
    expect(await world.json(["import"])).toMatchObject({ newTurns: 1 });
    expect((await world.json(["agents"])).map(({ name }) => name)).toEqual(["acme/all", "acme/store"]);
    expect(await world.json(["sessions"])).toMatchObject([{ ref: expect.stringMatching(/^acme\/all@/), turns: 2 }]);
  });
});

test("a huge line is one turn with no blob over 25 MiB, and one past the limit is refused", async () => {
  const world = new World();
  const transcript = claudeIn(world).turn("One").prompt("Look").remark("word ".repeat(6_000_000)).reply("Seen.");
  const path = install(world, transcript);
  await world.ok(["import"]);
  expect(await turnsOf(world)).toEqual(["One", "Look"]);
  expect((await native(world, "@")).equals(readFileSync(path))).toBe(true);
  const sizes = agentGit(world, "cat-file", "--batch-all-objects", "--batch-check=%(objectsize)").split("\n");
  expect(Math.max(...sizes.map(Number))).toBe(24 * 2 ** 20);
  appendFileSync(path, '{"type":"user"');
  truncateSync(path, statSync(path).size + 129 * 2 ** 20);
  expect(await world.run(["import"])).toMatchObject({ code: 1, stderr: expect.stringContaining("limit of 128 MiB") });
});
