import { chmodSync, existsSync, mkdirSync, readdirSync, rmSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { ClaudeTranscript } from "../../properties/support/claude-transcript.ts";
import { madeUpSecrets } from "../../properties/support/secrets.ts";
import { uuidOf } from "../../properties/support/transcript.ts";
import { World } from "./harness.ts";

const secret = madeUpSecrets().find(({ value }) => value.startsWith("ghp_")).value;

const start = async (files = { "AGENTS.md": "Be brief.\n" }) => {
  const world = new World();
  for (const [path, content] of Object.entries(files)) world.write(path, content);
  await world.ok(["files", "add", ...Object.keys(files)]);
  const repository = (await world.ok(["path"])).trim();
  const git = (args, stdin?) => world.git(args, { cwd: repository, stdin });
  const byHand = (path, content, ...flags) => {
    world.write(join(repository, path), content);
    git(["add", "--all"]);
    git(["commit", "--quiet", "--message", "By hand", ...flags]);
    return git(["rev-parse", "main"]);
  };
  const record = (name) => {
    const transcript = new ClaudeTranscript({ id: uuidOf(name), cwd: world.project }).turn(`About ${name}`);
    return world.ok(["import", transcript.write(world.root), "--into", `alice/shop@${name}`]);
  };
  return { world, repository, git, byHand, record };
};

describe("main", () => {
  test("a session keeps the files that it began with", async () => {
    const { world, repository, byHand, record } = await start();
    await record("early");
    world.write(join(repository, "AGENTS.md"), "Be kind.\n");
    expect((await world.json(["files", "commit", "-m", "Kinder"])).paths).toEqual(["AGENTS.md"]);
    await record("middle");
    byHand("AGENTS.md", "Be quick.\n");
    await record("late");
    const shown = ["early", "middle#1", "late", "main"].map((ref) => world.ok(["show", `${ref}:AGENTS.md`]));
    expect(await Promise.all(shown)).toEqual(["Be brief.\n", "Be kind.\n", "Be quick.\n", "Be quick.\n"]);
  });

  test("a lost repository comes back with the same ids, signed and amended commits included", async () => {
    const { world, repository, git, byHand, record } = await start();
    byHand("memory/a.md", "first\n");
    await record("before-amend");
    byHand("memory/a.md", "second\n", "--amend");
    const signature = "\ngpgsig -----BEGIN PGP SIGNATURE-----\n \n abcd\n -----END PGP SIGNATURE-----\n\n";
    const raw = `${git(["cat-file", "commit", "main"]).replace("\n\n", signature)}\n`;
    git(["update-ref", "refs/heads/main", git(["hash-object", "-w", "-t", "commit", "--stdin"], raw)]);
    await record("after");
    const refs = git(["for-each-ref"]);
    rmSync(repository, { recursive: true });
    expect(await world.ok(["show", "before-amend:memory/a.md"])).toBe("first\n");
    await world.ok(["path"]);
    expect(git(["for-each-ref"])).toBe(refs);
    expect(git(["cat-file", "commit", "main"])).toContain("gpgsig");
    expect(world.read(join(repository, "memory/a.md"))).toBe("second\n");
    expect(git(["status", "--porcelain"])).toBe("");
    git(["fsck", "--strict"]);
  });

  test("a lagging checkout waits for edits that are in the way, and a conflict is merged with git", async () => {
    const { world, repository, git, byHand } = await start();
    const ahead = byHand("AGENTS.md", "Theirs.\n");
    await world.ok(["path"]);
    git(["reset", "--quiet", "--hard", "main~"]);
    rmSync(join(repository, ".git/agit/main"));
    const file = world.write(join(repository, "AGENTS.md"), "Mine.\n");
    expect((await world.run(["files"])).stderr).toContain("lags");
    expect(world.read(file)).toBe("Mine.\n");
    const conflict = await world.run(["files", "commit", "-m", "Mine"]);
    expect([conflict.code, conflict.stderr]).toEqual([4, expect.stringContaining(`merge ${ahead.slice(0, 12)}`)]);
    expect(() => git(["merge", ahead])).toThrow("git merge");
    expect((await world.run(["files", "commit", "-m", "Both"])).stderr).toContain("conflict markers");
    world.write(file, "Both.\n");
    await world.ok(["files", "commit", "-m", "Both"]);
    expect(git(["rev-parse", "main^2"])).toBe(ahead);
    rmSync(repository, { recursive: true });
    expect(await world.ok(["show", "main:AGENTS.md"])).toBe("Both.\n");
  });

  test("a secret is refused on every way in, and no session inherits one", async () => {
    const { world, repository, git, byHand, record } = await start();
    const head = git(["rev-parse", "main"]);
    world.write("memory/keys.md", `Notes\ntoken ${secret}\n`);
    const added = await world.run(["files", "add", "memory"]);
    expect([added.code, added.stderr]).toEqual([4, expect.stringContaining("memory/keys.md, line 2")]);
    expect(added.stderr).not.toContain(secret);
    world.write(join(repository, "AGENTS.md"), secret);
    expect((await world.run(["files", "commit", "-m", "Oops"])).code).toBe(4);
    expect(git(["cat-file", "--batch", "--batch-all-objects"])).not.toContain(secret);
    const leaked = byHand("AGENTS.md", secret);
    await record("exp");
    expect(git(["rev-parse", "exp~", "main"])).toBe(`${head}\n${leaked}`);
    expect((await world.run(["files", "apply"])).stderr).toContain(`reset --soft ${head.slice(0, 12)}`);
  });

  test("links and turns are refused, and git is not reset", async () => {
    const { world, repository, git, byHand, record } = await start();
    symlinkSync("AGENTS.md", join(repository, "CLAUDE.md"));
    expect((await world.run(["files", "commit", "-m", "Link"])).stderr).toContain("symbolic link");
    byHand("README.md", "Hello\n");
    expect((await world.run(["files"])).code).toBe(7);
    rmSync(join(repository, "CLAUDE.md"));
    await world.ok(["files", "commit", "-m", "No link"]);
    await record("exp");
    git(["merge", "--quiet", "exp"]);
    expect((await world.run(["files"])).stderr).toContain("belongs to a session");
    expect(git(["rev-parse", "main"])).toBe(git(["rev-parse", "exp"]));
  });

  test("sessions brought into another agent keep their files", async () => {
    const { world, record } = await start();
    await record("exp");
    const other = { cwd: join(world.root, "other") };
    world.write(join(other.cwd, "AGENTS.md"), "The team's.\n");
    await world.ok(["init", "team/shop"], other);
    await world.ok(["files", "add", "AGENTS.md"], other);
    await world.ok(["init", "team/shop"]);
    expect(await world.ok(["show", "exp:AGENTS.md"])).toBe("Be brief.\n");
    expect(await world.ok(["show", "main:AGENTS.md"])).toBe("The team's.\n");
  });
});

describe("files add and apply", () => {
  test("they carry files between the clients' places", async () => {
    const { world } = await start({ "CLAUDE.md": "Rules\r\n", 'memory/é "x".md': "m", ".claude/skills/a/run.sh": "s" });
    chmodSync(join(world.project, ".claude/skills/a/run.sh"), 0o755);
    expect((await world.json(["files", "add", "skills"], { cwd: ".claude" })).paths).toEqual(["skills/a/run.sh"]);
    expect((await world.json(["files"])).paths).toEqual(["AGENTS.md", 'memory/é "x".md', "skills/a/run.sh"]);
    expect((await world.json(["files", "apply", "--dry-run"])).written).toEqual([
      "AGENTS.md",
      "GEMINI.md",
      ".agents/skills/a/run.sh",
    ]);
    expect(existsSync(join(world.project, "AGENTS.md"))).toBe(false);
    await world.ok(["files", "apply"]);
    expect(world.read("AGENTS.md")).toBe("Rules\r\n");
    expect(statSync(join(world.project, ".agents/skills/a/run.sh")).mode & 0o100).toBe(0o100);
    expect((await world.run(["files", "add", "."])).code).toBe(2);
    expect((await world.run(["files", "add", "skills"])).code).toBe(3);
  });

  test("apply updates what main once held, and asks before it overwrites anything else", async () => {
    const { world, byHand } = await start();
    byHand("AGENTS.md", "Newer.\n");
    world.write("CLAUDE.md", "My own.\n");
    expect((await world.run(["files", "apply"])).code).toBe(8);
    await world.terminal(["files", "apply"], { answers: [["Overwrite?", "n\r"]] });
    expect([world.read("AGENTS.md"), world.read("CLAUDE.md")]).toEqual(["Newer.\n", "My own.\n"]);
    await world.ok(["files", "apply", "-y"]);
    expect(world.read("CLAUDE.md")).toBe("Newer.\n");
  });

  test("neither follows a link out of the project", async () => {
    const { world } = await start({ "skills/a/SKILL.md": "s" });
    const outside = join(world.root, "outside");
    mkdirSync(outside);
    symlinkSync(outside, join(world.project, ".claude"));
    expect((await world.json(["files", "apply", "-y"])).skipped).toEqual([".claude/skills/a/SKILL.md"]);
    expect(readdirSync(outside)).toEqual([]);
    symlinkSync(world.write(join(outside, "private"), "x"), join(world.project, "AGENTS.md"));
    symlinkSync(join(outside, "private"), join(world.project, "skills/a/link"));
    for (const path of ["AGENTS.md", "skills"]) expect((await world.run(["files", "add", path])).code).toBe(2);
  });

  test("add follows a link only to another shared file", async () => {
    const world = new World();
    symlinkSync(world.write(".env", "HOST=db\n"), join(world.project, "GEMINI.md"));
    symlinkSync(world.write("AGENTS.md", "Be brief.\n"), join(world.project, "CLAUDE.md"));
    await expect(world.ok(["files", "add", "GEMINI.md"])).rejects.toThrow(/exited 2[^]*is a link to .*\.env/);
    expect((await world.json(["files", "add", "CLAUDE.md"])).paths).toEqual(["AGENTS.md"]);
  });

  test("add leaves an edit in the agent's checkout alone", async () => {
    const { world, repository } = await start();
    const edited = world.write(join(repository, "AGENTS.md"), "Edited there.\n");
    world.write("AGENTS.md", "Edited here.\n");
    expect((await world.run(["files", "add", "AGENTS.md"])).code).toBe(4);
    expect(world.read(edited)).toBe("Edited there.\n");
  });
});
