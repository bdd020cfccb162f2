import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Database from "libsql";
import { beforeAll, describe, expect, test } from "vitest";
import { placesOf } from "../../adapters/agents/manifest.ts";
import { ClaudeTranscript } from "../../properties/support/claude-transcript.ts";
import { CodexTranscript } from "../../properties/support/codex-transcript.ts";
import { uuidOf } from "../../properties/support/transcript.ts";
import { World } from "./harness.ts";
import { claudeIn, idle, importAs, install, stopHook } from "./recording.ts";

const refs = async (world: World, ...args: Array<string>) =>
  (await world.json(["search", ...args])).map(({ ref }: { ref: string }) => ref.replace("alice/shop@", ""));

const indexFile = (world: World) => join(placesOf(world.agitHome, "alice/shop").cache, "search.db");

describe("search", () => {
  const world = new World();

  beforeAll(async () => {
    const cart = new ClaudeTranscript({ id: uuidOf("cart"), cwd: world.project, start: Date.UTC(2025, 0, 1) })
      .prompt("The retry loop gives up too early")
      .call("Edit", {
        file_path: join(world.project, "src/cart.ts"),
        old_string: "a",
        new_string: "one\nmax_retry_count = getHTTPServer()",
      })
      .result("\x1b[31mECONNRESET\x1b[0m in retry\0")
      .reply("I raised the limit, as GitHub advises.")
      .prompt("Le café de Łódź, 数据库连接失败, 한국어를")
      .reply("A loop that will retry is in a long sentence about many other things, none of which matter.");
    await importAs(world, "cart", cart);
    const codex = new CodexTranscript({ cwd: world.project, start: Date.UTC(2026, 5, 1) });
    await importAs(world, "other", codex.prompt("Is the limit too low?").reply("No."));
  });

  test.each([
    ["max_retry_count", "cart#1.2"],
    ["maxRetryCount", "cart#1.2"],
    ["gethttpserver", "cart#1.2"],
    ["http_server", "cart#1.2"],
    ["src/cart.ts", "cart#1.2"],
    ["econnreset", "cart#1.3"],
    ["github advis*", "cart#1.4"],
    ["CAFE lodz", "cart#2.1"],
    ["cafe\u0301", "cart#2.1"],
    ["连接", "cart#2.1"],
    ["한국어", "cart#2.1"],
    ['"retry loop"', "cart#1.1"],
    ['(early) ^gives: "up', "cart#1.1"],
  ])("finds %s", async (query, ref) => expect(await refs(world, query)).toEqual([ref]));

  test("ranks, gives a turn once, and highlights what show prints", async () => {
    const hits = await world.json(["search", "retry", "loop"]);
    expect(hits).toMatchObject([
      {
        ref: "alice/shop@cart#1.1",
        snippet: "The retry loop gives up too early",
        highlights: [
          [4, 9],
          [10, 14],
        ],
      },
      { ref: "alice/shop@cart#2.2" },
    ]);
    expect(await world.ok(["show", hits[1].ref])).toContain("A loop that will retry");
    expect((await world.terminal(["search", "连接"])).stdout).toContain(
      "数据库\x1b[1m\x1b[33m连接\x1b[39m\x1b[22m失败",
    );
  });

  test("filters", async () => {
    expect(await refs(world, "retry", "--in", "output")).toEqual(["cart#1.3"]);
    expect(await refs(world, "limit", "--runtime", "codex")).toEqual(["other#1.1"]);
    expect(await refs(world, "limit", "--since", "2026-01-01")).toEqual(["other#1.1"]);
    expect(await refs(world, "limit", "--file", "./src/cart.ts")).toEqual(["cart#1.4"]);
    expect(await refs(world, "limit", "--file", "art.ts")).toEqual([]);
    expect(await refs(world, "--any", "econnreset", "nowhere")).toEqual(["cart#1.3"]);
    expect(await world.run(["search", "limit", "--since", "lately"])).toMatchObject({ code: 2 });
  });

  test("searches other projects only with --all, and rebuilds a damaged index", async () => {
    new Database(indexFile(world)).exec("update said_data set block = x'ffffffffff'");
    expect(await refs(world, "econnreset")).toEqual(["cart#1.3"]);
    writeFileSync(indexFile(world), "not a database".repeat(500));
    expect(await world.json(["search", "econnreset"], { cwd: world.home })).toEqual([]);
    expect(await world.json(["search", "econnreset", "--all"], { cwd: world.home })).toHaveLength(1);
  });
});

test("forked history is one hit, and thoughts are found before and after their commit", async () => {
  const world = new World();
  const first = claudeIn(world).prompt("Why do walruses time out?").reply("They are slow.");
  await importAs(world, "first", first);
  await world.ok(["fork", "first", "-b", "second"]);
  await world.ok(["cherry-pick", "first#1", "--into", (await world.ok(["new", "third"]), "third")]);
  await world.ok(["import", idle(install(world, first)), "--into", "alice/copy@first"]);
  expect(await refs(world, "walruses", "--all")).toHaveLength(1);

  await world.ok(["record", "Narwhals need a longer timeout"]);
  expect(await refs(world, "narwhals")).toEqual(["pending"]);
  world.write("a.txt", "a\n");
  await world.ok(["add", "a.txt"]);
  await world.ok(["commit"]);
  expect(await refs(world, "narwhals", "--file", "a.txt")).toEqual([world.git(["rev-parse", "HEAD"]).slice(0, 12)]);
});

test("the best match of a common word is found, however many came after it", async () => {
  const world = new World();
  const session = claudeIn(world)
    .turn("Fix the cache")
    .turn("Is the cache stale? Nobody clears the cache, so the cache grows until the disk of the server is full.")
    .turn("The build log mentions a stale cache somewhere near its end, after all of the usual warnings were printed")
    .turn("Mend the widget")
    .prompt("Go on");
  for (let step = 0; step < 1100; step++)
    session.reply(`Step ${step} passed the cache, and left nothing stale ${step < 500 ? "in any widget" : "at all"}.`);
  await importAs(world, "busy", session.turn("That was a long one, and I doubt that it had much to do with any cache"));
  const turns = async (...args) => (await refs(world, ...args)).map((ref) => Number(/#(\d+)/.exec(ref)[1]));
  expect(await turns("cache", "-n", "2")).toEqual([2, 1]);
  expect((await turns("cache")).toSorted()).toEqual([1, 2, 3, 5, 6]);
  expect(await turns("stale", "cache")).toEqual([3, 2, 5]);
  expect(await turns("widget")).toEqual([4, 5]);
  expect(await turns("--any", "nowhere", "cache")).toHaveLength(5);
});

test("a sub-agent's transcript is found under the turn that gave it the task", async () => {
  const world = new World();
  const session = claudeIn(world).turn("Hello").prompt("Look around").call("Task", {});
  const helper = session.subagent("a1").prompt("Read it").call("Read", { file_path: "zoo.txt" }).result("An okapi");
  install(world, helper.reply("Done."));
  for (let step = 0; step < 5; step++) session.thinking("Waiting");
  await importAs(world, "zoo", session.result("Done.").reply("Nothing.").turn("Thanks").turn("Bye"));
  expect(await world.json(["search", "okapi", "--file", "zoo.txt"])).toMatchObject([
    { ref: "alice/shop@zoo#2", kind: "output", subject: "Look around", subAgent: expect.stringContaining("agent-a1") },
  ]);
  expect(await refs(world, "read", "--in", "prompt")).toEqual([]);

  await world.ok(["redact"], { stdin: "okapi" });
  expect([await refs(world, "okapi"), await refs(world, "oka*")]).toEqual([[], []]);
  expect(await world.ok(["search", "an", "--in", "output"])).toContain("[masked:redacted]");
});

test("a later mask, redact and forget each reach the index", async () => {
  const world = new World();
  const password = "zq8vk3mw7xr2tn5b";
  await importAs(
    world,
    "old",
    claudeIn(world, "old").prompt(`Try ${password} or x${password} on staging, says Zaphod`).reply("Done."),
  );
  expect(await refs(world, password)).toEqual(["old#1.1"]);

  await stopHook(world, claudeIn(world, "new").prompt(`Use postgres://app:${password}@db/shop`).reply("Yes."));
  for (const query of [password, "zq8v*", `x${password}`]) expect(await refs(world, query)).toEqual([]);
  expect(await world.ok(["search", "staging"])).toMatch(/x\[masked:[a-z-]+\] on staging/);
  expect(readFileSync(indexFile(world), "latin1")).not.toContain(password.slice(4));

  await world.ok(["redact"], { stdin: "Zaphod" });
  expect(await refs(world, "zaphod")).toEqual([]);
  expect(readFileSync(indexFile(world), "latin1")).toContain("aging");
  await world.ok(["forget", "old", "-y"]);
  expect(await refs(world, "staging")).toEqual([]);
  expect(readFileSync(indexFile(world), "latin1")).not.toContain("aging");
});

test("--file does not confirm a secret that was found after its path was indexed", async () => {
  const [world, password] = [new World(), "zq8vk3mw7xr2tn5b"];
  const path = `key${password}.txt`;
  await importAs(world, "old", claudeIn(world, "old").prompt("Giraffe").call("Read", { file_path: path }).result("No"));
  expect(await refs(world, "giraffe", "--file", path)).toEqual(["old#1.1"]);
  await world.ok(["record", `Use postgres://app:${password}@db/shop`]);
  expect(await refs(world, "giraffe", "--file", path)).toEqual([]);
});

test("a log of several batches is indexed whole, also by two searches at once", async () => {
  const world = new World();
  const big = claudeIn(world);
  for (let turn = 1; turn <= 5; turn++) big.prompt(`Read part ${turn}`).reply(`${" ".repeat(8_000_000)}needle ${turn}`);
  await importAs(world, "big", big);
  const found = await Promise.all([refs(world, "needle"), refs(world, "needle")]);
  expect(found.map(({ length }) => length)).toEqual([5, 5]);
});
