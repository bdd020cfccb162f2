import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { madeUpSecrets } from "../../properties/support/secrets.ts";
import { uuidOf } from "../../properties/support/transcript.ts";
import { World } from "./harness.ts";
import { agentGit, allOfGit, claudeIn, idle, importAs, install, stopHook, turnsOf } from "./recording.ts";

/** The files under AGIT_HOME whose name or bytes hold any of the texts. */
const traces = (world, ...texts) =>
  readdirSync(world.agitHome, { recursive: true, encoding: "utf8" }).filter((name) => {
    const path = join(world.agitHome, name);
    const content = statSync(path).isFile() ? readFileSync(path, "latin1") : "";
    return texts.some((text) => `${name} ${content}`.toLowerCase().includes(text.toLowerCase()));
  });

const names = async (world) => (await world.json(["sessions"])).map(({ ref }) => ref.split("@")[1]).toSorted();
const redact = (world, value, ...flags) => world.json(["redact", ...flags], { stdin: value });
const [own, common] = madeUpSecrets().map(({ value }) => value);

describe.concurrent("forget", () => {
  test.each(["fs", "level"])("leaves no trace in the %s store, and nothing brings the session back", async (store) => {
    const world = new World({ env: { AGIT_STORE: store } });
    await importAs(world, "kept", claudeIn(world, "kept").turn(`Stay ${common}`));
    const doomed = claudeIn(world).turn(`Quokka plans, key ${own}`, `And ${common}`).turn("Wombat plans");
    await stopHook(world, doomed);
    await world.run(["why", "HEAD"]);
    const name = (await names(world)).find((each) => each !== "kept");
    await world.ok(["hub", "init", "../hub"]);
    await world.ok(["remote", "add", "origin", "../hub"]);
    await world.ok(["push", "-y"]);
    agentGit(world, "tag", "mine", name);
    await world.ok(["switch", name]);
    agentGit(world, "pack-refs", "--all");
    // What killed writes leave behind.
    const inGit = ["packed-refs.new", "agit/session/.agit-1-a.tmp"].map((file) => `agents/alice/shop/.git/${file}`);
    world.write(join(world.agitHome, "agents/alice/shop/.git/refs/heads/kept.lock"), "");
    for (const file of [...inGit, "local/hooks/.agit-1-a.tmp"]) idle(world.write(join(world.agitHome, file), name));
    expect(traces(world, "quokka")).not.toEqual([]);

    expect(await world.run(["forget", name])).toMatchObject({ code: 8 });
    expect(await world.json(["forget", name, "--dry-run"])).toMatchObject({ forgotten: false, turns: 2 });
    expect(await world.json(["forget", name, "-y"])).toMatchObject({
      forgotten: true,
      published: 2,
      remotes: [{ name: "origin" }],
    });

    await stopHook(world, doomed.turn("Quokka again"));
    idle(install(world, doomed.fork(uuidOf("copy"), { marked: false }).turn("More")));
    await world.ok(["import", "--all"]);
    await world.ok(["pull"]);
    expect((await world.run(["import", install(world, doomed)])).stderr).toContain("forgotten");
    expect(await names(world)).toEqual(["kept"]);
    expect(traces(world, "quokka", "wombat", own)).toEqual([]);
    expect(allOfGit(world)).not.toMatch(/quokka|wombat/i);
    expect(await world.ok(["view", "kept"])).not.toContain(common);
    await world.ok(["doctor"]);
  });

  test("refuses while another line rests on it, and takes the copy that a new binding left behind", async () => {
    const world = new World();
    await importAs(world, "exp", claudeIn(world).turn("Quokka"));
    await importAs(world, "other", claudeIn(world, "other").turn("Plain"));
    await world.ok(["cherry-pick", "exp#1", "--into", "other"]);
    expect(await world.run(["forget", "exp", "-y"])).toMatchObject({
      code: 4,
      stderr: expect.stringContaining("@other rests"),
    });
    expect(await world.run(["forget", "exp#1", "-y"])).toMatchObject({ code: 2 });

    await world.ok(["init", "acme/team"], { cwd: world.home });
    await world.ok(["init", "acme/team"]);
    for (const name of ["other", "exp"]) {
      expect(await world.json(["forget", name, "-y"])).toMatchObject({ copies: [`alice/shop@${name}`] });
    }
    expect(traces(world, "quokka")).toEqual([]);
    await world.ok(["doctor", "--all"]);
  });

  test("reaches what a repair has set aside", async () => {
    const world = new World();
    await importAs(world, "exp", claudeIn(world).turn("Quokka"));
    const streams = join(world.agitHome, "logs/alice/shop/fs/streams");
    writeFileSync(
      join(
        streams,
        readdirSync(streams).find((name) => name.endsWith(".bodies")),
      ),
      "",
    );
    await world.ok(["doctor", "--repair"]);
    await world.ok(["forget", "exp", "-y"]);
    expect(traces(world, "quokka")).toEqual([]);
  });
});

describe.concurrent("redact", () => {
  test("takes a value out of commits, names, forks, picks and future turns, and keeps the log exact", async () => {
    const world = new World();
    const first = claudeIn(world).turn("Login is Blue Tulip today").turn("Again", "It is Blue Tulip.");
    await stopHook(world, first);
    const [name] = await names(world);
    expect(name).toContain("blue-tulip");
    await importAs(world, "other", claudeIn(world, "other").turn("Plain"));
    await importAs(world, "apart", claudeIn(world, "apart").turn("Apart"));
    await world.ok(["fork", `${name}#1`, "-b", "exp"]);
    await world.ok(["cherry-pick", `${name}#2`, "--into", "other"]);
    const untouched = () => agentGit(world, "rev-parse", "apart", "other~1");
    const before = untouched();

    expect(await redact(world, "\uFEFFBlue Tulip\r\n\r\n")).toMatchObject({
      pushed: false,
      sessions: [{ entries: 2 }],
    });
    expect(allOfGit(world)).not.toMatch(/tulip/i);
    await stopHook(world, first.turn("Once more: Blue Tulip"));
    expect(allOfGit(world)).not.toMatch(/tulip/i);
    expect(untouched()).toBe(before);
    for (const args of [["sessions"], ["view", "other"], ["log", "other"], ["log", "exp"]]) {
      expect(await world.ok(args)).not.toMatch(/tulip/i);
    }
    expect(await world.ok(["export", first.id, "--format", "native"])).toContain("Login is Blue Tulip");
    await world.ok(["doctor"]);
  });

  test("leaves pushed commits as they are, says so, and masks the merge that follows them", async () => {
    const world = new World();
    await importAs(world, "exp", claudeIn(world).turn(`Pushed tulip ${own}`));
    await world.ok(["hub", "init", "../hub"]);
    await world.ok(["remote", "add", "origin", "../hub"]);
    await world.ok(["push", "-y"]);
    const pushed = agentGit(world, "rev-parse", "exp");
    await importAs(world, "side", claudeIn(world, "side").turn("Local tulip"));
    for (const args of [
      ["side", "--into", "exp", "--manual"],
      ["pick", "side#1"],
      ["summary", "-m", "Summed tulip"],
      ["--continue"],
    ]) {
      await world.ok(["merge", ...args]);
    }
    expect(await redact(world, own)).toMatchObject({ pushed: false });
    expect((await world.run(["redact"], { stdin: "tulip" })).stderr).toMatch(/already pushed.*must be rotated/);
    expect(allOfGit(world)).not.toMatch(/(?:Local|Summed) tulip/);
    rmSync(join(world.agitHome, "agents"), { recursive: true });
    await world.ok(["push", "-y"]);
    expect(agentGit(world, "rev-parse", "exp~1")).toBe(pushed);
    await world.ok(["doctor"]);
  });

  test("prunes a pack that a killed git left marked as kept", async () => {
    const world = new World();
    await importAs(world, "exp", claudeIn(world).turn("It is tulip"));
    const packs = join(world.agitHome, "agents/alice/shop/.git/objects/pack");
    for (const name of readdirSync(packs)) writeFileSync(join(packs, name.replace(/\.\w+$/, ".keep")), "");
    await redact(world, "tulip");
    expect(allOfGit(world)).not.toContain("tulip");
  });

  test("allows a false positive, until it is redacted again", async () => {
    const world = new World();
    await importAs(world, "exp", claudeIn(world).turn(`Use ${own}`));
    const masked = agentGit(world, "rev-parse", "exp");
    expect(await redact(world, own, "--allow")).toMatchObject({ lifted: 1 });
    expect(await turnsOf(world, "exp")).toEqual([`Use ${own}`]);
    expect(allOfGit(world)).toContain(own);
    await redact(world, own);
    expect(agentGit(world, "rev-parse", "exp")).toBe(masked);
    expect(allOfGit(world)).not.toContain(own);
  });

  test("takes a value from a prompt that does not show it, and never from the arguments", async () => {
    const world = new World();
    await importAs(world, "exp", claudeIn(world).turn("It is tulip"));
    expect(await world.run(["redact", "tulip"])).toMatchObject({
      code: 2,
      stderr: expect.not.stringContaining("tulip"),
    });
    for (const stdin of ["", "ab\n"]) expect(await world.run(["redact"], { stdin })).toMatchObject({ code: 2 });
    const { code, stdout } = await world.terminal(["redact"], { answers: [["not shown", "tulip\r"]] });
    expect([code, stdout.includes("tulip"), allOfGit(world).includes("tulip")]).toEqual([0, false, false]);
  });
});
