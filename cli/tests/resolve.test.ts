import { chmodSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, describe, expect, test } from "vitest";
import { type ModelServer, startModelServer } from "../../properties/support/model-server.ts";
import { auditLog } from "./assistant.ts";
import { diverged, numbered, stopAt } from "./diverged.ts";
import { World } from "./harness.ts";
import { claudeIn, idle, install } from "./recording.ts";

let server: ModelServer;
beforeEach(async () => void (server = await startModelServer()));
afterEach(() => server.close());

const withModel = () =>
  new World({ env: { ...server.env("anthropic"), AGIT_PLANNING_MODEL: "strong", AGIT_DRAFTING_MODEL: "fast" } });

type Content = string | Uint8Array;
const merging = (path: string, base: Content, feature: Content, main: Content) =>
  stopAt(diverged({ [path]: base }, { [path]: feature }, { [path]: main }, withModel()), "merge", "main");

const calls = (path = "a.js") => merging(path, "run(a);\n", "run(a, b);\n", "run(a, c);\n");
const importing = (...names: Array<string>) => [...names, "x", "y", "z"].map((name) => `import "${name}";\n`).join("");
const imports = (path = "a.js") => merging(path, importing(), importing("c"), importing("b"));

const answer = (resolution: string, more = {}) => ({
  calls: [
    {
      name: "resolve_conflict",
      input: {
        sideA: "Adds b",
        sideB: "Adds c",
        resolution,
        rationale: "Both fit.",
        confidence: 0.85,
        risk: "low",
        ...more,
      },
    },
  ],
});

/** Types these keys at the cards for patches. */
const atCards = (world: World, keys: string, env = {}) =>
  world.terminal(["resolve", "--auto"], { env, answers: [...keys].map((key) => ["decline", `${key}\r`] as const) });

describe("without a model", () => {
  test("rules 2 and 3: merges disjoint imports after showing the diff, and neither stages nor commits", async () => {
    const world = imports("src/my file.js");
    const head = world.git(["rev-parse", "HEAD"]);
    const { code, stdout, stderr } = await world.run(["resolve", "my file.js", "--auto"], { cwd: "src" });
    expect([code, world.read("src/my file.js")]).toEqual([0, importing("b", "c")]);
    expect(stderr).toMatch(/-<<<<<<< HEAD.*\+import "b";/s);
    expect(stdout).toMatch(/git add 'my file.js'\n {2}git merge --continue/);
    expect([world.git(["rev-parse", "HEAD"]), world.git(["status", "--porcelain"])]).toEqual([
      head,
      'UU "src/my file.js"',
    ]);
    expect(server.requests).toEqual([]);
  });

  test("writes nothing in a dry run, or with nobody to approve", async () => {
    const world = imports();
    const before = world.read("a.js");
    expect((await world.run(["resolve", "--dry-run", "--auto"])).code).toBe(0);
    expect((await world.run(["resolve", "-y"])).code).toBe(8);
    expect(world.read("a.js")).toBe(before);
  });

  test.each([
    [["merge", "main"], "feature", "main"],
    [["rebase", "main"], "main", "feature"],
    [["cherry-pick", "main"], "feature", "main"],
  ])("names the sides of git %j by branch and commit, with the base", async (command, ours, theirs) => {
    const world = diverged({ a: "zero\n" }, { a: "feature\n" }, { a: "main\n" }, withModel());
    const side = (name: string) => ({ name, text: `${name}\n`, commits: [{ id: world.git(["rev-parse", name]) }] });
    const expected = { ours: side(ours), theirs: side(theirs), base: "zero\n", outcome: "manual" };
    const { code, stdout } = await stopAt(world, ...command).run(["resolve", "--no-ai", "--json"]);
    expect([code, JSON.parse(stdout)]).toMatchObject([
      4,
      { files: [{ blocks: [expected] }], abort: `git ${command[0]} --abort` },
    ]);
    expect(server.requests).toEqual([]);
  });

  test("names the commit that wrote each block", async () => {
    const world = diverged({ a: numbered() }, { a: numbered({ 1: "x" }) }, { a: numbered({ 1: "p", 50: "q" }) });
    world.commit("Change the end", { a: numbered({ 1: "x", 50: "y" }) });
    const { blocks } = JSON.parse((await stopAt(world, "merge", "main").run(["resolve", "--json"])).stdout).files[0];
    expect(blocks).toMatchObject([
      { base: "line 1\n", ours: { commits: [{ subject: "Work on feature" }] } },
      { base: "line 50\n", ours: { commits: [{ subject: "Change the end" }] } },
    ]);
  });

  test("says what to do about binary and delete/modify conflicts, and refuses what is no conflict", async () => {
    const world = diverged(
      { bin: "\0a", gone: "a\n", fine: "a\n" },
      { bin: "\0b", gone: "b\n" },
      { bin: "\0c", gone: null },
    );
    expect(await world.ok(["resolve"])).toContain("No file is in conflict");
    const { code, stdout } = await stopAt(world, "merge", "main").run(["resolve", "--auto"]);
    expect(code).toBe(4);
    expect(stdout).toMatch(/binary file.*from main \(\w{7}\): git checkout --theirs bin/s);
    expect(stdout).toMatch(/main \(\w{7}\) deleted it, and feature \(\w{7}\) modified.*git rm gone/s);
    const codes = await Promise.all(
      ["fine", "nope", "../home"].map(async (file) => (await world.run(["resolve", file])).code),
    );
    expect(codes).toEqual([3, 3, 2]);
  });
});

describe("with a model", () => {
  test("rules 1, 5 and 9: its patch waits for a person, is labelled, and is followed by the tests", async () => {
    const world = calls();
    const before = world.read("a.js");
    server.otherwise(() => answer("run(a, b, c);"));
    expect((await world.run(["resolve", "--auto", "-y"])).code).toBe(8);
    expect((await atCards(world, "n")).code).toBe(4);
    expect(world.read("a.js")).toBe(before);
    const { code, stdout } = await atCards(world, "y", { NO_COLOR: "1", AGIT_TEST_COMMAND: "make test" });
    expect([code, world.read("a.js")]).toEqual([0, "run(a, b, c);\n"]);
    expect(stdout).toMatch(
      /confidence +85%.*risk +low.*main \(\w{7}\): Adds c.*\+run\(a, b, c\);.*Run the tests first: make test/s,
    );
    expect(server.requests[0]!.body["model"]).toBe("fast");
    expect(server.requests[0]!.raw).toMatch(/<base>\\nrun\(a\);.*Work on feature.*Work on main/);
    const answers = auditLog(world).flatMap((entry) =>
      entry["action"] === "resolve_conflict" ? entry["user_action"] : [],
    );
    expect(answers).toEqual(["unanswered", "denied", "approved"]);
  });

  test("exit 8 comes before any mechanical block is written", async () => {
    const files = (call: string, ...names: Array<string>) => ({ "a.js": importing(...names), "b.js": `${call}\n` });
    const sides = [files("run(a);"), files("run(a, b);", "b"), files("run(a, c);", "c")] as const;
    const world = stopAt(diverged(...sides, withModel()), "merge", "main");
    const before = world.read("a.js");
    server.script(answer("run(a, b, c);"));
    expect([(await world.run(["resolve", "--auto"])).code, world.read("a.js")]).toEqual([8, before]);
  });

  test("a patch that keeps markers, drops a side or breaks the syntax never reaches the card", async () => {
    const world = calls();
    server.script(
      { text: "Let me look.", calls: [{ name: "parse_conflicts", input: { fromLine: 1 } }] },
      answer(world.read("a.js")),
      answer("run(a, b);"),
      answer("run(a, b, c;"),
      answer("run(a, b);", { dropped: [{ side: "B", why: "b makes c needless" }] }),
    );
    const { stdout } = await atCards(world, "y", { NO_COLOR: "1" });
    expect(
      server.requests
        .slice(1)
        .map(({ raw }) => /<<<<<<< HEAD|conflict markers|drops most|no longer parses/.exec(raw)?.[0]),
    ).toEqual(["<<<<<<< HEAD", "conflict markers", "drops most", "no longer parses"]);
    expect(stdout).toMatch(/risk +medium.*Drops a change of main/s);
    expect(world.read("a.js")).toBe("run(a, b);\n");
  });

  test("skips a block among several, and keeps CRLF, Latin-1, the mode and a missing last newline", async () => {
    const file = (mark: (name: string) => string) =>
      Buffer.from(
        numbered({ 1: mark("café"), 10: "\xff", 30: mark("mid"), 60: mark("end") })
          .trimEnd()
          .replaceAll("\n", "\r\n"),
        "latin1",
      );
    const world = merging(
      "a.md",
      file((name) => name),
      file((name) => `${name} b`),
      file((name) => `${name} c`),
    );
    const path = join(world.project, "a.md");
    chmodSync(path, 0o755);
    server.script(answer("café b\nc\n"), answer("mid b\nc"), answer("end b\nc\n"), answer("mid b\nc"));
    expect((await atCards(world, "yny")).code).toBe(4);
    expect(readFileSync(path, "latin1")).toContain(
      "line 29\r\n<<<<<<< HEAD\r\nmid b\r\n=======\r\nmid c\r\n>>>>>>> main\r\nline 31",
    );
    expect((await atCards(world, "y")).code).toBe(0);
    expect(server.requests[3]!.raw).toContain("<base>\\nmid\\n</base>");
    expect(readFileSync(path)).toEqual(file((name) => `${name} b\nc`));
    expect(statSync(path).mode & 0o777).toBe(0o755);
  });

  test("an edit on the card is what gets written, and the next model hears of it", async () => {
    const world = calls();
    server.otherwise(() => answer("run(a, b, c);"));
    await atCards(world, "ey", { GIT_EDITOR: "sed -i 's/b, c/c, b/'" });
    expect(world.read("a.js")).toBe("run(a, c, b);\n");
    world.git(["checkout", "--merge", "a.js"]);
    await world.ok(["resolve", "--auto", "--dry-run"]);
    expect(server.requests[1]!.raw).toContain("run(a, c, b);");
  });

  test("a file that changed while the card was open is left alone", async () => {
    const world = calls();
    server.otherwise(() => (world.write("a.js", "by hand\n"), answer("run(a, b, c);")));
    expect((await atCards(world, "y")).stdout).toContain("changed in the meantime");
    expect(world.read("a.js")).toBe("by hand\n");
  });

  test("rule 7: a secret is not sent, and comes back as itself or not at all", async () => {
    const secret = ["ghp", "Zq81LmNx04TbVc7RkPw3YsHd92JfUa6EoGi5"].join("_");
    const line = `use("${secret}");\n`;
    const world = merging("a.js", "start();\n", `start();\n${line}`, "start();\nlog();\n");
    server.script({ status: 400 }, { status: 400 });
    await world.run(["resolve", "--auto"]);
    const masked = /\[masked:[a-z-]+\]/.exec(server.requests[0]!.raw.split("<side-a>")[1]!)![0];
    server.script(answer(`log();\nuse( "${masked}" );`), answer(`log();\nuse("${masked}");`));
    await atCards(world, "y");
    expect(world.read("a.js")).toBe(`start();\nlog();\n${line}`);
    const kept = ["ai-log.jsonl", "memory.json"].map((name) => world.read(join(world.agitHome, name)));
    expect([...server.requests.map(({ raw }) => raw), ...kept].join()).not.toContain(secret);
  });

  test("the model and the user get the reasoning behind each side, with no secret in it", async () => {
    const world = withModel();
    const password = "plum-Orchard-4471";
    const file = (call: string) => `export const reply = await fetchWithPolicy(address, ${call});\n`;
    world.commit("Start", { "a.js": file("defaults"), ".gitignore": ".env\n" });
    world.write(".env", `SHOP_WORD=${password}\n`);
    world.git(["branch", "feature"]);
    world.write("a.js", file("defaults, longTimeout"));
    await world.ok(["record", `Slow networks time out, as ${password} showed`]);
    await world.ok(["add", "a.js"]);
    await world.ok(["commit", "-m", "Wait longer"]);
    world.git(["switch", "--quiet", "feature"]);
    const content = `${file("defaults, threeRetries")}export const retriesAreSafe = isIdempotent(address);\n`;
    const write = { file_path: join(world.project, "a.js"), content };
    const session = claudeIn(world).prompt("Retry, since the gateway drops calls").call("Write", write);
    await world.ok(["import", idle(install(world, session.result("Written").reply("It retries three times.")))]);
    world.commit("Retry", { "a.js": content });
    server.otherwise(() => answer(content.replace("defaults", "defaults, longTimeout")));

    const stdout = await stopAt(world, "merge", "main").ok(["resolve", "--auto", "--dry-run"]);
    expect(stdout).toMatch(/feature.*Retry, since the gateway.*main.*thought: Slow networks time out/s);
    const [{ raw }] = server.requests;
    expect(raw).toMatch(/side A, feature.*the gateway drops calls.*three times.*side B, main.*Slow networks time out/);
    expect(raw).not.toContain(password);
  });

  test("rule 7: a .env file goes to no model", async () => {
    const { code, stdout } = await merging(".env", "A=1\n", "A=2\n", "A=3\n").run(["resolve", "--auto"]);
    expect([code, stdout, server.requests]).toEqual([4, expect.stringContaining("holds secrets"), []]);
  });

  test("rule 8: a high-risk path takes the strong model even for a mechanical block", async () => {
    const world = imports("auth/a.js");
    expect((await world.run(["resolve", "--auto", "--no-ai"])).code).toBe(4);
    server.script(answer('import "b";\nimport "c";'));
    expect((await atCards(world, "n", { NO_COLOR: "1" })).stdout).toMatch(/risk +high/);
    expect(server.requests.map(({ body }) => body["model"])).toEqual(["strong"]);
  });
});
