import { chmodSync, existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { fingerprint } from "../../core/links/fingerprint.ts";
import { madeUpSecrets } from "../../properties/support/secrets.ts";
import { World } from "./harness.ts";
import { agentGit, claudeIn, install } from "./recording.ts";

const begun = () => {
  const world = new World();
  world.commit("Begin", {
    "README.md": "A shop\n",
    "src/auth.rs": "fn login() {}\n",
    "src/oauth.rs": "fn grant() {}\n",
  });
  return world;
};

const git = (world, line, options) => world.git(line.split(" "), options);
const texts = (thoughts) => thoughts.map(({ text }) => text);
const pending = async (world, options) => texts((await world.json(["status"], options)).pending);
const story = async (world, ...flags) => (await world.json(["log", ...flags])).map(({ thoughts }) => texts(thoughts));

/** A plain git commit, with one thought bound to it. */
const reasoned = async (world, thought, subject = thought, files = { [`${thought}.txt`]: `${thought}\n` }) => {
  const commit = world.commit(subject, files);
  await world.ok(["record", thought]);
  await world.ok(["commit", "-m", subject]);
  return commit;
};

describe.concurrent("record and commit", () => {
  test("work on an unborn branch, from a subfolder, with no init", async () => {
    const world = new World();
    expect(await world.json(["status"])).toMatchObject({ branch: "main", readOnly: false, pending: [], agent: null });
    world.write("src/cart.ts", "export const cart = [];\n");
    world.write("left-out.txt", "no\n");
    const inSrc = { cwd: "src" };
    await world.ok(["record", "An array keeps the order\r\nof adding", "--file", "cart.ts"], inSrc);
    await world.ok(["record", "--intent", "Add a cart"], inSrc);
    expect(await world.run(["commit"])).toMatchObject({ code: 4, stderr: expect.stringContaining("agit add") });
    git(world, "branch -m trunk");
    expect(await world.json(["add", "."], inSrc)).toEqual({ staged: ["src/cart.ts"] });
    expect(await world.ok(["commit"], inSrc)).toContain("Made git commit");
    expect(git(world, "log --format=%B")).toBe("Add a cart\n\n- An array keeps the order\n  of adding\n");
    expect(await world.json(["log"])).toMatchObject([
      {
        kind: "reasoning",
        codeCommit: git(world, "rev-parse HEAD"),
        thoughts: [{ files: ["src/cart.ts"] }, { text: "Add a cart", intent: true }],
        turns: [],
      },
    ]);
    expect([await pending(world), await world.json(["sessions"])]).toEqual([[], []]);
  });

  test("further checkpoints add to a commit, and --context-only leaves the index alone", async () => {
    const world = begun();
    const commit = await reasoned(world, "first");
    await world.ok(["record", "second"]);
    world.write("README.md", "changed\n");
    await world.ok(["add", "README.md"]);
    expect(await world.ok(["commit", "--context-only", "-m", "Context checkpoint"])).toContain("no git commit");
    expect([git(world, "rev-parse HEAD"), git(world, "status --short")]).toEqual([commit, "M  README.md"]);
    expect(await story(world)).toEqual([["first", "second"]]);
    expect(await world.ok(["show", commit.slice(0, 7)])).toMatch(/- first\n {2}Context checkpoint\n {2}- second/);
  });

  test("commit -a and add -A sweep as git's do", async () => {
    const world = begun();
    const inSrc = { cwd: "src" };
    world.write("README.md", "changed\n");
    world.write("new.txt", "new\n");
    await world.ok(["commit", "-am", "Tracked only"], inSrc);
    expect([git(world, "log -1 --format=%s"), git(world, "status --short")]).toEqual(["Tracked only", "?? new.txt"]);
    expect(await world.json(["add", "-A"], inSrc)).toEqual({ staged: ["new.txt"] });
  });

  test("thoughts stay pending when git refuses the commit, and bad input changes nothing", async () => {
    const world = begun();
    await world.ok(["record", "kept"]);
    chmodSync(world.write(".git/hooks/pre-commit", "#!/bin/sh\necho lint failed >&2\nexit 1\n"), 0o755);
    world.write("README.md", "changed\n");
    git(world, "add .");
    expect(await world.run(["commit"])).toMatchObject({ code: 1, stderr: expect.stringContaining("lint failed") });
    const refused = [
      ["record", " "],
      ["record", "x", "--file", "../out"],
      ["commit", "-m", ""],
      ["commit", "-a", "--context-only"],
      ["reset", "README.md"],
    ];
    expect(await Promise.all(refused.map(async (args) => (await world.run(args)).code))).toEqual([2, 2, 2, 2, 2]);
    expect(await pending(world)).toEqual(["kept"]);
  });

  test("thoughts recorded at once are all kept", async () => {
    const world = begun();
    const thoughts = ["a", "b", "c", "d"];
    await Promise.all(thoughts.map((thought) => world.ok(["record", thought])));
    expect((await pending(world)).toSorted()).toEqual(thoughts);
  });

  test("no secret, and no digest of one, enters git, even when it is only found afterwards", async () => {
    const world = begun();
    const [{ value, line }] = madeUpSecrets();
    const later = "connect('Tr0ub4dor9x')";
    await world.ok(["record", `Use ${line}`]);
    world.write("config.py", `${line}\n${later}\n`);
    await world.ok(["add", "."]);
    await world.ok(["commit"]);
    const shared = () => agentGit(world, "log", "--all", "--patch");
    const digestOf = (text) => fingerprint(text).toString(16);
    expect(shared()).toContain(digestOf(later));
    await world.ok(["record", "DB_PASSWORD=Tr0ub4dor9x"]);
    await world.ok(["path"]);
    for (const leak of [
      value,
      digestOf(line),
      "Tr0ub4dor9x",
      digestOf(later),
      git(world, "rev-parse HEAD:config.py"),
    ]) {
      expect(shared() + git(world, "log") + (await world.ok(["log"]))).not.toContain(leak);
    }
  });
});

describe.concurrent("the guard", () => {
  test.each([
    ["Merge", "merge main", "merge"],
    ["Rebase", "rebase main", "rebase"],
    ["Rebase", "rebase --apply main", "rebase"],
  ])("%s in progress, by git %s in a linked worktree", async (name, line, command) => {
    const world = begun();
    const there = { cwd: join(world.root, "linked") };
    git(world, `worktree add -q -b side ${there.cwd}`);
    world.commit("Ours", { "README.md": "ours\n" });
    world.write(join(there.cwd, "README.md"), "theirs\n");
    git(world, "commit -qam Theirs", there);
    await world.ok(["record", "before"], there);
    expect(() => git(world, line, there)).toThrow(line);
    for (const args of [
      ["record", "x"],
      ["add", "."],
      ["commit", "-m", "x"],
    ]) {
      const { code, stderr } = await world.run(args, there);
      expect([code, stderr]).toEqual([4, expect.stringMatching(`${name} in progress.*\n.*git ${command} --continue`)]);
    }
    expect(await world.ok(["status"], there)).toContain(`${name} in progress. Agit is in read-only mode.`);
    expect(await world.json(["status"], there)).toMatchObject({ branch: "side", readOnly: true });
    await world.ok(["import", claudeIn(world).turn("Settled all the same").write(world.root)], there);
    await world.ok(["record", "in the other worktree"]);
    world.write(join(there.cwd, "README.md"), "both\n");
    git(world, "add .", there);
    git(world, `${command} --continue`, { ...there, env: { GIT_EDITOR: "true" } });
    await world.ok(["record", "after"], there);
    expect(await pending(world, there)).toEqual(["before", "after"]);
  });
});

describe.concurrent("pending thoughts", () => {
  test("belong to their branch, and reset clears only those", async () => {
    const world = begun();
    await world.ok(["record", "Planning auth refactor"]);
    git(world, "checkout -qb feature/x");
    expect(await world.ok(["status"])).toContain("Branch: feature/x\nNo pending entries");
    await world.ok(["record", "Adding new API endpoint"]);
    git(world, "checkout -q --detach");
    await world.ok(["record", "Detached"]);
    expect(await world.json(["reset"])).toEqual({ cleared: 1 });
    git(world, "checkout -q main");
    expect(await world.ok(["status"])).toContain(
      "1 entry pending\n  - Planning auth refactor\nThoughts also wait on feature/x (1)",
    );
  });

  test("follow a rename, also when the old name is used again or the reflog is gone", async () => {
    const world = begun();
    await world.ok(["record", "old"]);
    git(world, "branch -m step");
    git(world, "branch -m team/trunk");
    git(world, "checkout -qb main");
    await world.ok(["record", "new"]);
    expect(await pending(world)).toEqual(["new"]);
    git(world, "checkout -q team/trunk");
    expect(await pending(world)).toEqual(["old"]);
    git(world, "branch -m last");
    git(world, "reflog expire --expire=all --all");
    expect(await pending(world)).toEqual(["old"]);
  });

  test.each([
    ["checkout -qb fix"],
    ["checkout -qb fix", "checkout -q main", "checkout -q fix", "branch -m other"],
    ["checkout -qb other", "branch -m fix"],
  ])("do not pass from a deleted branch to another of its name (%#)", async (...remake) => {
    const world = begun();
    git(world, "checkout -qb fix");
    await world.ok(["record", "old"]);
    const was = git(world, "rev-parse --short=7 HEAD");
    git(world, "checkout -q main");
    git(world, "branch -D fix");
    world.commit("Later", { "README.md": "later\n" });
    for (const line of remake) git(world, line);
    const pendingElsewhere = [{ branch: `deleted/fix-${was}`, pending: 1 }];
    expect(await world.json(["status"])).toMatchObject({ pending: [], pendingElsewhere });
    git(world, `checkout -qb deleted/fix-${was}`);
    expect(await pending(world)).toEqual(["old"]);
  });

  test("stay with a branch that is renamed back, or made again at the same commit", async () => {
    const world = begun();
    git(world, "checkout -qb fix");
    await world.ok(["record", "kept"]);
    const remade = (commit) => {
      for (const line of ["checkout -q main", "branch -D fix", `checkout -qb fix ${commit}`]) git(world, line);
      return pending(world);
    };
    const unseen = world.commit("Unseen", { "README.md": "unseen\n" });
    expect([await remade(unseen), await remade("main"), await remade(unseen)]).toEqual([["kept"], [], ["kept"]]);
    world.commit("More", { "README.md": "more\n" });
    git(world, "branch -m other");
    git(world, "branch -m fix");
    expect(await pending(world)).toEqual(["kept"]);
  });
});

describe.concurrent("rewritten history", () => {
  test("show and why take the hash of a reasoning commit, as commit and the amend notice print it", async () => {
    const world = begun();
    await world.ok(["record", "Implementing user auth"]);
    const old = world.commit("Add user authentication", { "src/auth.rs": "fn login() { check() }\n" });
    const [, bound] = /reasoning commit (\w+)/.exec(await world.ok(["commit"]));
    world.git(["commit", "--amend", "-m", "Add a login"]);
    const [, moved] = /neural hash: (\w+)/.exec(await world.ok(["status"]));
    const thoughts = [{ text: "Implementing user auth" }];
    expect(await world.json(["why", bound])).toMatchObject({ commit: old, thoughts });
    expect(await world.json(["show", moved])).toMatchObject({ commit: git(world, "rev-parse HEAD"), thoughts });
  });

  test("an amend is reported once, with both hashes", async () => {
    const world = begun();
    await world.ok(["record", "Implementing user auth"]);
    const old = world.commit("Add user authentication", { "src/auth.rs": "fn login() { check() }\n" });
    await world.ok(["commit", "-m", "User authentication feature"]);
    world.git(["commit", "--amend", "-m", "Add user authentication"], { env: { GIT_COMMITTER_NAME: "Other" } });
    const fresh = git(world, "rev-parse HEAD");
    expect(await world.ok(["status"])).toMatch(
      new RegExp(
        `Detected git amend. Migrated memory to new hash.\n.*${old.slice(0, 7)}\n +New git hash: ${fresh.slice(0, 7)}\n +New neural hash: \\w{7}`,
      ),
    );
    expect((await world.json(["status"])).notices).toEqual([]);
    expect(await world.json(["log"])).toMatchObject([{ codeCommit: fresh, message: "User authentication feature" }]);
  });

  const replacements = {
    amend: ["commit -qa --amend --no-edit"],
    reset: ["reset -q --soft HEAD~", "commit -qam wip"],
  };

  test.each([
    { how: "amend", reflog: false, path: "a.txt", late: 30, kind: "amend" },
    { how: "reset", reflog: false, path: "a.txt", late: 61, kind: "rewind" },
    { how: "reset", reflog: true, path: "a.txt", late: 0, kind: "rewind" },
    { how: "reset", reflog: false, path: "b.txt", late: 0, kind: "rewind" },
  ])("a second wip by $how, in $path, $late s on, reflog $reflog: $kind", async ({ how, reflog, path, late, kind }) => {
    const world = begun();
    await reasoned(world, "first try", "wip", { "a.txt": "one\n" });
    const date = `@${Number(git(world, "log -1 --format=%at")) + late} +0000`;
    rmSync(join(world.project, "a.txt"));
    world.write(path, "two\n");
    git(world, "add --all");
    for (const line of replacements[how])
      git(world, line, { env: { GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date } });
    if (!reflog) git(world, "reflog expire --expire=all --all");
    expect((await world.json(["status"])).notices).toMatchObject([{ kind }]);
    expect(await story(world)).toEqual(kind === "amend" ? [["first try"]] : []);
  });

  test("a rewind orphans reasoning, says so once, and is undone when the commits return", async () => {
    const world = begun();
    for (const thought of ["one", "two", "three", "four"]) await reasoned(world, thought);
    const tip = world.commit("No reasoning");
    expect(await story(world, "--limit", "3")).toEqual([["four"], ["three"], ["two"]]);
    git(world, "reset -q --hard HEAD~3");
    expect(await world.ok(["status"])).toMatch(
      /Git history rewound. Snapped agit HEAD back to valid ancestor.*\n {2}2 orphaned neural commit\(s\) left as objects/,
    );
    expect([(await world.json(["status"])).notices, await story(world)]).toEqual([[], [["two"], ["one"]]]);
    git(world, `reset -q --hard ${tip}`);
    expect((await world.json(["status"])).notices).toEqual([{ kind: "return", restored: 2 }]);
    expect(await story(world)).toHaveLength(4);
  });

  test("the number of git processes does not grow with the commits that moved", async () => {
    const processesAfterRebaseOf = async (commits) => {
      const world = begun();
      git(world, "checkout -qb side");
      for (let number = 0; number < commits; number++) await reasoned(world, `step${number}`);
      git(world, "checkout -q main");
      world.commit("Upstream", { "README.md": "moved\n" });
      git(world, "rebase -q main side");
      const trace = join(world.root, "trace");
      expect((await world.json(["status"], { env: { GIT_TRACE: trace } })).notices[0].commits).toHaveLength(commits);
      return readFileSync(trace, "utf8").match(/built-in/g).length;
    };
    const [few, more] = await Promise.all([1, 4].map(processesAfterRebaseOf));
    expect(more).toBe(few);
  });
});

describe.concurrent("semantic conflicts", () => {
  test("a ghost commit blocks only when it touches a mentioned file", async () => {
    const world = begun();
    world.commit("Before the thought", { "src/auth.rs": "fn login() { earlier() }\n" });
    await world.ok(["record", "fixing the auth.rs bug"]);
    git(world, "commit -q --amend -m Reworded");
    world.commit("Elsewhere", { "README.md": "changed\n", "src/oauth.rs": "fn grant() { more() }\n" });
    expect((await world.json(["status"])).conflicts).toEqual([]);
    const ghost = world.commit("Ghost", { "src/auth.rs": "fn login() { other() }\n" });
    await world.ok(["record", "README.md is current"]);
    const warning = `External commits touched files mentioned in your thoughts:\n   - src/auth.rs (${ghost.slice(0, 7)})\n`;
    expect(await world.ok(["status"])).toContain(`Context conflict detected:\n   ${warning}\n`);
    world.write("new.txt", "new\n");
    await world.ok(["add", "new.txt"]);
    expect(await world.run(["commit", "-m", "My changes"])).toMatchObject({
      code: 4,
      stderr: expect.stringContaining(warning),
    });
    expect(git(world, "rev-parse HEAD")).toBe(ghost);
    await world.ok(["commit", "-m", "My changes", "--force"]);
    expect(await story(world)).toEqual([["fixing the auth.rs bug", "README.md is current"]]);
  });

  test("a file given with --file counts, and so does a commit that a rebase brought in", async () => {
    const world = begun();
    const upstream = world.commit("Upstream", { "src/auth.rs": "fn login() { upstream() }\n" });
    git(world, "checkout -qb side HEAD~");
    world.commit("Mine", { "README.md": "mine\n" });
    await world.ok(["record", "Tokens expire, as README.md says", "--file", "src/auth.rs"]);
    git(world, "rebase -q main");
    expect((await world.json(["status"])).conflicts).toEqual([{ path: "src/auth.rs", commits: [upstream] }]);
  });
});

describe.concurrent("status", () => {
  test("works outside a repository, and makes no agent", async () => {
    const world = new World();
    const outside = { cwd: world.home };
    expect(await world.json(["status"], outside)).toMatchObject({ branch: null, pending: [], agent: null });
    expect(await world.run(["record", "x"], outside)).toMatchObject({
      code: 4,
      stderr: expect.stringContaining("git init"),
    });
    expect(existsSync(join(world.agitHome, "logs"))).toBe(false);
  });

  test("catches up an open transcript, and shows the pin and each hook's last run and error", async () => {
    const world = begun();
    const transcript = claudeIn(world);
    const transcript_path = join(world.home, ".claude", transcript.place);
    const payload = {
      session_id: transcript.id,
      transcript_path,
      cwd: world.project,
      hook_event_name: "UserPromptSubmit",
    };
    await world.ok(["hook", "claude-code"], { stdin: JSON.stringify(payload) });
    await world.ok(["hook", "claude-code"], { stdin: "not JSON" });
    install(world, transcript.turn("Add a cart"));
    expect(await world.json(["status"])).toMatchObject({
      agent: "alice/shop",
      hooks: [{ runtime: "claude-code", installed: false, lastRun: { message: "prompt" }, lastError: {} }],
    });
    await world.ok(["switch", transcript.id]);
    expect(await world.ok(["status"])).toMatch(
      /Pinned: @ is alice\/shop@add-a-cart[^]*last ran just now[^]*Last error/,
    );
  });
});

test("teammates' reasoning is united, also on a squash of commits that one of them never had", async () => {
  const [alice, bob] = [begun(), new World({ env: { AGIT_OWNER: "bob" } })];
  const hub = join(alice.root, "hub.git");
  git(alice, `init -q --bare ${hub}`);
  git(alice, "checkout -qb feature");
  await reasoned(alice, "hers");
  await alice.ok(["record", "still pending"]);
  git(alice, "checkout -q main");
  git(alice, "merge -q --squash feature");
  git(alice, "commit -qm Squashed");
  await alice.ok(["remote", "add", "origin", hub]);
  await alice.ok(["push", "-y"]);
  git(bob, `pull -q ${alice.project} main`);
  await bob.ok(["clone", hub]);
  await Promise.all([bob.ok(["commit", "-m", "His note"]), alice.ok(["commit", "-m", "Her note"])]);
  for (const world of [bob, alice]) await world.ok(["push", "-y"]);
  for (const world of [bob, alice]) {
    await world.ok(["pull"]);
    const { thoughts, checkpoints } = await world.json(["why", "HEAD"]);
    expect([texts(thoughts), checkpoints.map(({ message }) => message).toSorted()]).toEqual([
      ["hers"],
      ["Her note", "His note", "hers"],
    ]);
  }
  expect(git(alice, "log --all --patch", { cwd: hub })).not.toContain("still pending");
});
