import { chmodSync, cpSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { madeUpSecrets } from "../../properties/support/secrets.ts";
import { World } from "./harness.ts";
import { agentGit, claudeIn, idle, importAs, install, stopHook, turnsOf } from "./recording.ts";

const [{ value: secret }] = madeUpSecrets();
const logOf = (world) => join(world.agitHome, "logs/alice/shop");
const repositoryOf = (world) => join(world.agitHome, "agents/alice/shop");
const fileIn = (folder, pattern) =>
  join(
    folder,
    readdirSync(folder).find((name) => pattern.test(name)),
  );
const streamFile = (world, pattern) => fileIn(join(logOf(world), "fs/streams"), pattern);

const flip = (path, share) => {
  const bytes = readFileSync(path);
  bytes[Math.floor(bytes.length * share)] ^= 1;
  chmodSync(path, 0o600);
  writeFileSync(path, bytes);
};

const recorded = async (env) => {
  const world = new World({ env });
  const transcript = claudeIn(world).turn(`One ${secret}`).turn("Two").turn(`Three ${secret}`);
  await importAs(world, "exp", transcript);
  return { world, transcript, tip: agentGit(world, "rev-parse", "exp") };
};

const faults = async (world) => {
  const { code, stdout } = await world.run(["doctor", "--json"]);
  const { findings } = JSON.parse(stdout);
  expect(code).toBe(findings.length > 0 ? 1 : 0);
  return findings.map(({ invariant, where }) => `${invariant} ${where}`);
};

describe.concurrent("doctor", () => {
  test("passes with nothing recorded and no client, and when git only lags", async () => {
    expect(await new World().ok(["doctor"])).toContain("no client");
    const { world, tip } = await recorded();
    rmSync(repositoryOf(world), { recursive: true });
    expect(await faults(world)).toEqual([]);
    expect(agentGit(world, "rev-parse", "exp")).toBe(tip);
  });

  test("restores a damaged turn from git, keeps the others exact, and keeps the damaged store", async () => {
    const { world, transcript, tip } = await recorded();
    flip(streamFile(world, /bodies/), 0.1);
    expect(await faults(world)).toEqual(["append-only exp#1"]);
    expect(await world.ok(["doctor", "--repair"])).toContain("masked values come back masked");
    expect(await world.ok(["export", "exp", "--format", "native"])).toBe(
      transcript.text.replace(secret, "[masked:anthropic-key]"),
    );
    expect([agentGit(world, "rev-parse", "exp"), existsSync(join(logOf(world), "damaged/fs/journal"))]).toEqual([
      tip,
      true,
    ]);
    await stopHook(world, transcript.turn("Four"));
    await world.ok(["redact"], { stdin: "One" });
    expect((await turnsOf(world, "exp")).map((subject) => subject.split(" ")[0])).toEqual([
      "[masked:redacted]",
      "Two",
      "Three",
      "Four",
    ]);
    expect(await faults(world)).toEqual([]);
  });

  test.each([
    ["without secrets", "Three"],
    ["with secrets", `Three ${secret}`],
  ])("goes on recording a session %s after the whole store was lost", async (_, third) => {
    const world = new World();
    const transcript = claudeIn(world).turn("One").turn("Two").turn(third);
    await importAs(world, "exp", transcript);
    await world.ok(["fork", "exp#2", "-b", "side"]);
    const refs = agentGit(world, "for-each-ref");
    rmSync(join(logOf(world), "fs"), { recursive: true });
    await world.run(["log", "main"]);
    expect((await faults(world)).toSorted()).toEqual(["append-only exp, entry 1", "append-only side, entry 1"]);
    await world.ok(["doctor", "--repair"]);
    expect(agentGit(world, "for-each-ref")).toBe(refs);
    await world.ok(["import", idle(install(world, transcript.turn("Four")))]);
    expect(await turnsOf(world, "exp")).toHaveLength(4);
    expect(await world.ok(["export", "exp", "--format", "native"])).toBe(
      transcript.text.replace(secret, "[masked:anthropic-key]"),
    );
  });

  test("finds a log that was put back from a backup", async () => {
    const { world, transcript } = await recorded({ AGIT_STORE: "level" });
    const [store, backup] = [join(logOf(world), "level"), join(world.root, "backup")];
    cpSync(store, backup, { recursive: true });
    await world.ok(["import", idle(install(world, transcript.turn("Four")))]);
    rmSync(store, { recursive: true });
    cpSync(backup, store, { recursive: true });
    expect(await faults(world)).toEqual(["append-only exp, entry 4"]);
    await world.ok(["doctor", "--repair"]);
    expect(await turnsOf(world, "exp")).toHaveLength(4);
  });

  test("rebuilds a LevelDB that cannot be opened", async () => {
    const { world, tip } = await recorded({ AGIT_STORE: "level" });
    flip(fileIn(join(logOf(world), "level/db"), /^MANIFEST/), 0.5);
    expect(await faults(world)).toEqual(["append-only the store", "append-only exp, entry 1"]);
    await world.ok(["doctor", "--repair"]);
    expect([(await turnsOf(world, "exp")).length, agentGit(world, "rev-parse", "exp")]).toEqual([3, tip]);
  });

  test("keeps hiding secrets, and finding sessions, when the masks and the directory are damaged", async () => {
    const { world, tip } = await recorded();
    for (const stream of [/^masks/, /^directory/]) flip(streamFile(world, stream), 0.5);
    expect((await faults(world)).toSorted()).toEqual([
      "append-only stream directory, record 1",
      "append-only stream masks, record 1",
    ]);
    expect(await world.ok(["doctor", "--repair"])).toContain("agit redact");
    expect(await world.ok(["view", "exp"])).not.toContain(secret);
    expect(agentGit(world, "rev-parse", "exp")).toBe(tip);
  });

  test("checks the other agents when one cannot be opened", async () => {
    const { world } = await recorded();
    world.write(join(world.agitHome, "logs", "aaron", "broken", "agent.json"), "{");
    const { code, stdout } = await world.run(["doctor", "--all"]);
    expect([code, stdout]).toEqual([
      1,
      expect.stringMatching(/git matches the log[^]*aaron\/broken: could not be checked/),
    ]);
  });

  test("sets aside a commit made by hand on a session, and a turn on main", async () => {
    const { world, tip } = await recorded();
    agentGit(world, "switch", "--quiet", "exp");
    agentGit(world, "commit", "--allow-empty", "--message", "By hand");
    expect(await faults(world)).toEqual(["git exp#3"]);
    await world.ok(["doctor", "--repair"]);
    agentGit(world, "merge", "--ff-only", "exp");
    expect(await faults(world)).toEqual(["main main"]);
    await world.ok(["doctor", "--repair"]);
    expect(agentGit(world, "for-each-ref", "--format=%(subject)", "refs/set-aside")).toMatch(/^By hand\nThree/);
    expect([agentGit(world, "rev-parse", "exp"), agentGit(world, "ls-files")]).toEqual([tip, ""]);
  });

  test("rebuilds damaged git objects, with the shared files and the settings", async () => {
    const { world, tip } = await recorded();
    writeFileSync(join(repositoryOf(world), "AGENTS.md"), "Be brief.\n");
    agentGit(world, "add", "--all");
    agentGit(world, "commit", "--message", "Instruct");
    agentGit(world, "remote", "add", "origin", world.root);
    expect(await faults(world)).toEqual([]);
    const main = agentGit(world, "rev-parse", "main");
    flip(fileIn(join(repositoryOf(world), ".git/objects/pack"), /\.pack$/), 0.5);
    expect(await faults(world)).toEqual([`git ${repositoryOf(world)}`]);
    await world.ok(["doctor", "--repair"]);
    expect(agentGit(world, "rev-parse", "exp", "main")).toBe(`${tip}\n${main}`);
    expect([agentGit(world, "status", "--short"), agentGit(world, "remote")]).toEqual(["", "origin"]);
    agentGit(world, "fsck");
  });

  test("mends permissions, and tells of a failing hook without failing", async () => {
    const { world } = await recorded();
    chmodSync(logOf(world), 0o755);
    expect(await faults(world)).toEqual([`permissions ${logOf(world)}`]);
    await world.ok(["hook", "claude-code"], { stdin: "{" });
    expect(await world.ok(["doctor", "--repair"])).toMatch(/not JSON[^]*Mended 1 fault/);
  });
});

describe.concurrent("upkeep", () => {
  test("store migrate loses no turn of hooks that write meanwhile", async () => {
    const { world, tip } = await recorded();
    const transcripts = ["a", "b"].map((seed) => claudeIn(world, seed));
    const migrations = async () => {
      for (const store of ["level", "fs", "level"]) await world.ok(["store", "migrate", store]);
    };
    const hooks = async (transcript) => {
      for (const prompt of ["1", "2", "3", "4"]) await stopHook(world, transcript.turn(prompt));
    };
    await Promise.all([migrations(), ...transcripts.map(hooks)]);
    const { agents, hooks: states } = await world.json(["doctor"]);
    expect([agents[0].entries, states[0].failure]).toEqual([11, undefined]);
    expect([await world.json(["store"]), agentGit(world, "rev-parse", "exp")]).toMatchObject([{ store: "level" }, tip]);
  });

  test("store migrate refuses a damaged log, whose copy would hide the damage", async () => {
    const { world } = await recorded();
    flip(streamFile(world, /bodies/), 0.5);
    expect(await world.run(["store", "migrate", "level"])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("--repair"),
    });
    expect(await faults(world)).toEqual(["append-only exp#2"]);
  });

  test("a command that adds the pack too many packs the repository", async () => {
    const { world } = await recorded();
    const packs = join(repositoryOf(world), ".git/objects/pack");
    const blobs = Array.from({ length: 40 }, (_, index) => `blob\ndata 2\n${index + 10}\ncheckpoint\n`);
    world.git(["-c", "fastimport.unpackLimit=0", "fast-import", "--quiet"], {
      cwd: repositoryOf(world),
      stdin: blobs.join(""),
    });
    expect(readdirSync(packs).length).toBeGreaterThan(80);
    await world.ok(["fork", "exp", "-b", "side"]);
    expect(readdirSync(packs).length).toBeLessThan(20);
  });
});
