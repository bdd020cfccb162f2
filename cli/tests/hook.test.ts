import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { World } from "./harness.ts";
import { agentGit, claudeIn, idle, install, turnsOf } from "./recording.ts";

const hook = async (world, transcript, event, fields = {}, env = {}) => {
  const transcript_path = join(world.home, ".claude", transcript.place);
  const payload = { session_id: transcript.id, transcript_path, cwd: world.project, hook_event_name: event, ...fields };
  const run = await world.run(["hook", "claude-code"], { stdin: JSON.stringify(payload), env });
  expect(run).toMatchObject({ code: 0, stdout: "", stderr: "" });
};

const stop = (world, transcript, env) => {
  install(world, transcript);
  return hook(world, transcript, "Stop", { last_assistant_message: "Done." }, env);
};

const subjects = (world) => agentGit(world, "log", "--format=%s", "--branches", "--not", "main").split("\n").toSorted();

/** As if the one open transcript had been left alone for long. */
const makeDue = (world) => {
  const folder = join(world.agitHome, "local", "open");
  const note = join(folder, readdirSync(folder)[0]);
  world.write(note, JSON.stringify({ ...JSON.parse(world.read(note)), dueAt: 0 }));
};

const eventually = (check) => vi.waitFor(check, { timeout: 20_000, interval: 100 });

describe.concurrent("hook", () => {
  test("commits each turn once, with its trailing bookkeeping riding along", async () => {
    const world = new World();
    const transcript = claudeIn(world);
    await hook(world, transcript, "UserPromptSubmit");
    await stop(world, transcript.prompt("One").reply("Done."), { GIT_DIR: join(world.project, ".git") });
    await stop(world, transcript.bookkeeping().prompt("Two").reply("Done."));
    expect(subjects(world)).toEqual(["One", "Two"]);
    expect(world.git(["for-each-ref"])).toBe("");
    install(world, transcript.bookkeeping());
    await hook(world, transcript, "SessionEnd");
    expect((await world.json(["log", "@"])).map(({ kind }) => kind)).toEqual(["tail", "turn", "turn"]);
    expect(await world.ok(["log", "@", "--limit", "1"])).toMatch(/^ +#2 /);
    expect(await world.ok(["log", "@", "-v"])).toMatch(/^ +tail /);
    expect(await world.ok(["export", "@", "--format", "native"])).toBe(transcript.text);
  });

  test("leaves a reply that is not on disk yet to a detached process", async () => {
    const world = new World();
    const transcript = claudeIn(world).prompt("One");
    await stop(world, transcript);
    install(world, transcript.reply("Done."));
    await eventually(() => expect(subjects(world)).toEqual(["One"]));
  });

  test("books another session's abandoned turn once that is idle", async () => {
    const world = new World();
    const abandoned = claudeIn(world, "abandoned").prompt("Cut off").call("Bash", { command: "sleep 9" });
    idle(install(world, abandoned));
    await hook(world, abandoned, "UserPromptSubmit");
    makeDue(world);
    await stop(world, claudeIn(world).turn("Other"));
    await eventually(() => expect(subjects(world)).toEqual(["Cut off", "Other"]));
  });

  test("books an abandoned turn whose transcript was moved", async () => {
    const world = new World();
    const abandoned = claudeIn(world).prompt("Cut off").call("Bash", { command: "sleep 9" });
    const path = install(world, abandoned);
    await hook(world, abandoned, "UserPromptSubmit");
    rmSync(path);
    idle(abandoned.write(join(world.home, ".claude", "projects", "elsewhere")));
    makeDue(world);
    expect(await turnsOf(world)).toEqual(["Cut off"]);
  });

  test("any later command catches up on an interrupted turn", async () => {
    const world = new World();
    const transcript = claudeIn(world).prompt("Essay").interrupt();
    await hook(world, transcript, "UserPromptSubmit");
    install(world, transcript);
    expect(await world.json(["show", "@"])).toMatchObject([{ turn: 1, interrupted: true }]);
  });

  test("takes a secret out of earlier commits once a later turn gives it away", async () => {
    const world = new World();
    const transcript = claudeIn(world).turn("Log in with marmaladeQuokka");
    await stop(world, transcript);
    await stop(world, transcript.turn("DB_PASSWORD=marmaladeQuokka"));
    await eventually(() => {
      const inGit = agentGit(world, "cat-file", "--batch-all-objects", "--batch") + agentGit(world, "for-each-ref");
      expect(inGit).toContain("Log in with [masked:");
      expect(inGit.match(/marmaladeQuokka/gi)).toBeNull();
    });
  });

  test("forks a rewritten transcript, since it cannot ask", async () => {
    const world = new World();
    await stop(world, claudeIn(world).turn("One").turn("Two"));
    await stop(world, claudeIn(world).turn("One").turn("Other"));
    const sessions = await world.json(["sessions"]);
    const turns = await Promise.all(sessions.map(({ ref }) => turnsOf(world, ref)));
    expect(turns.map(String).toSorted()).toEqual(["One,Other", "One,Two"]);
  });

  test("hooks at once, on one session and on several, double and lose nothing", async () => {
    const world = new World();
    const transcripts = ["a", "b", "c"].map((seed) => claudeIn(world, seed).turn(`Turn ${seed}`));
    for (const transcript of transcripts) install(world, transcript);
    const payload = { last_assistant_message: "Done." };
    await Promise.all([...transcripts, ...transcripts].map((transcript) => hook(world, transcript, "Stop", payload)));
    await eventually(() => expect(subjects(world)).toEqual(["Turn a", "Turn b", "Turn c"]));
    expect(await world.json(["agents"])).toMatchObject([{ sessions: 3 }]);
  });

  test("exits 0 in silence on bad input, and leaves word of it", async () => {
    const world = new World();
    expect(await world.run(["hook", "codex"], { stdin: "{" })).toMatchObject({ code: 0, stdout: "", stderr: "" });
    expect(world.read(join(world.agitHome, "local", "hooks", "codex-failure.json"))).toContain("not JSON");
    await world.ok(["hook", "codex"], { stdin: Buffer.alloc(65 * 2 ** 20) });
    expect(world.read(join(world.agitHome, "local", "hooks", "codex-failure.json"))).toContain("limit of 64 MiB");
  });

  test("records nothing of agit's own calls to a client", async () => {
    const world = new World();
    await stop(world, claudeIn(world).turn("Draft a message"), { AGIT_NO_RECORD: "1" });
    expect(await world.json(["agents"])).toEqual([]);
  });
});

test("setup hooks the clients that it finds, and --remove leaves their settings as they were", async () => {
  const world = new World();
  const before = '{\n  "theme": "dark"\n}\n';
  const settings = world.write(join(world.home, ".claude", "settings.json"), before);
  const stateOfClaude = async (...flags) =>
    (await world.json(["setup", ...flags])).find(({ runtime }) => runtime === "claude-code").state;
  expect([await stateOfClaude(), await stateOfClaude()]).toEqual(["installed", "unchanged"]);
  expect(JSON.parse(world.read(settings)).hooks.Stop[0].hooks[0].command).toContain("hook claude-code");
  expect(await stateOfClaude("--remove")).toBe("removed");
  expect(world.read(settings)).toBe(before);
});

test("setup fails as any command does on settings that it cannot read", async () => {
  const world = new World();
  world.write(join(world.home, ".claude", "settings.json"), "{ broken");
  expect(await world.run(["setup"])).toMatchObject({ code: 1, stderr: expect.stringContaining("broken at line 1") });
  expect(JSON.parse((await world.run(["setup", "--json"])).stdout)).toMatchObject({ error: { code: 1 } });
});
