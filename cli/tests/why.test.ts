import { readFileSync, rmSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { CodexTranscript } from "../../properties/support/codex-transcript.ts";
import { World } from "./harness.ts";
import { claudeIn, install } from "./recording.ts";
import { code, WritingAgent } from "./writing-agent.ts";

const refs = async (world: World, target: string, cwd = ".") =>
  (await world.json(["why", target], { cwd })).turns.map(({ ref }: { ref: string }) => ref);

const started = () => {
  const world = new World();
  world.commit("Start", { "src/cart.ts": `${code("base")}// end\n` });
  return world;
};

const month = 30 * 86_400_000;

describe("why", () => {
  it("knows a line of which an edit named only a part", async () => {
    const world = new World();
    const [before, after] = ["price", "cents"].map(
      (unit) => `const total = items.map((item) => item.${unit} * item.count);`,
    );
    world.commit("Start", { "cart.js": `${before}\n` });
    const filePath = world.write("cart.js", `${after}\n`);
    const structuredPatch = [{ lines: [`-${before}`, `+${after}`] }];
    const transcript = claudeIn(world)
      .prompt("Use cents")
      .call("Edit", { file_path: filePath, old_string: "price", new_string: "cents" }, "edit")
      .user([{ type: "tool_result", tool_use_id: "edit", content: "Updated" }], {
        toolUseResult: { filePath, oldString: "price", newString: "cents", structuredPatch },
      })
      .reply("Done.");
    await world.ok(["import", install(world, transcript), "--into", "cents"]);
    expect(await refs(world, "cart.js:1")).toEqual(["cents#1"]);
  });

  it("tells the prompt, explanation, evidence and ref of a commit and of each line", async () => {
    const world = started();
    const agent = new WritingAgent(world, "tax")
      .edit("Add the tax to the cart", "src/cart.ts", "// end\n", `function tax() {\n${code("tax")}}\n// end\n`)
      .write("yes", "src/rates.ts", code("rates", 2));
    await agent.record();
    expect(await world.json(["why", "src/rates.ts:1"])).toMatchObject({ commit: null, turns: [{ ref: "tax#2" }] });
    const commit = world.commit("Tax", { "src/cart.ts": world.read("src/cart.ts") + code("byHand", 1) });

    expect(await world.json(["why", "HEAD"])).toMatchObject({
      commit,
      thoughts: [],
      turns: [
        {
          ref: "tax#1",
          nativeId: agent.transcript.id,
          prompt: "Add the tax to the cart",
          explanation: "Done: Add the tax to the cart",
          evidence: "wrote 4 lines of this change, in src/cart.ts",
        },
        { ref: "tax#2", prompt: "yes", answering: "Done: Add the tax to the cart" },
      ],
    });
    expect(await world.ok(["why", "src/cart.ts:5"])).toMatch(/Prompt +Add the tax[^]*agit resume tax#1/);
    const lines = ["cart.ts:1", "cart.ts:4", "cart.ts:8:3", "cart.ts:10", `${world.project}/src/rates.ts:2`];
    expect(await Promise.all(lines.map((line) => refs(world, line, "src")))).toEqual([
      [],
      ["tax#1"],
      ["tax#1"],
      [],
      ["tax#2"],
    ]);
    expect(await world.ok(["why", "src/cart.ts:10"])).toContain("Its commit has 2 turns");
  });

  it("keeps two sessions' turns through a squash made long after, a formatter and a rename", async () => {
    const world = started();
    const start = Date.now() - month;
    const [one, two] = [
      new WritingAgent(world, "one", { start }),
      new WritingAgent(world, "two", { start, cwd: "C:\\dev\\shop-2" }),
    ];
    one.edit("First", "src/cart.ts", "// end", `${code("first", 1)}// end`).write("New", "draft.ts", code("fresh", 4));
    two.edit("Second", "src/cart.ts", "// end", `${code("second", 1)}// end`);
    await Promise.all([one.record(), two.record()]);
    world.write("src/cart.ts", world.read("src/cart.ts").replaceAll('"', "'").replaceAll(";\n", "\r\n"));
    world.write("src/final.ts", world.read("draft.ts"));
    rmSync(join(world.project, "draft.ts"));
    const squash = world.commit("Squashed (#12)");
    // A file under another name could be a person's copy, unless it is of the same day.
    expect((await refs(world, squash)).toSorted()).toEqual(["one#1", "two#1"]);
    const date = `--date=${new Date(start + 3_600_000).toISOString()}`;
    world.git(["commit", "--quiet", "--amend", "--no-edit", date]);
    expect(await refs(world, "HEAD")).toEqual(["one#2", "one#1", "two#1"]);
  });

  it("links nothing that a turn only read, failed to write, kept as context, or wrote afterwards", async () => {
    const world = started();
    const agent = new WritingAgent(world, "idle");
    const file_path = join(world.project, "src/cart.ts");
    agent.transcript.prompt("Look").call("Read", { file_path }).result(code("human"));
    agent.transcript
      .call("Edit", { file_path, old_string: "x", new_string: code("human") })
      .result("No", { failed: true });
    const refused = { command: `cat >> src/cart.ts <<EOF\n${code("human")}EOF` };
    agent.transcript.call("Bash", refused).result("The user doesn't want to proceed", { failed: true });
    agent.transcript.call("Edit", { file_path, old_string: code("human"), new_string: code("human") + code("other") });
    agent.transcript.result("ok").reply("Done").bookkeeping();
    await agent.record();
    await new WritingAgent(world, "late", { start: Date.now() + month })
      .edit("Late", "src/cart.ts", "// end", code("human"))
      .record();
    world.commit("By hand");
    expect(await world.json(["why", "HEAD"])).toMatchObject({ thoughts: [], turns: [] });
  });

  it("does not credit a turn with a person's later move, copy, repeat or revert of its lines", async () => {
    const world = started();
    await new WritingAgent(world, "old").write("Write", "src/a.ts", code("top") + code("bottom")).record();
    const first = world.commit("Agent");
    const later = [
      world.commit("Move", { "src/a.ts": code("bottom") + code("top") }),
      world.commit("Copy", { "src/b.ts": code("top") + code("own") }),
      world.commit("Repeat", { "src/a.ts": code("bottom") + code("top") + code("bottom") }),
      world.commit("Remove", { "src/a.ts": "" }),
    ];
    expect(await Promise.all([first, ...later].map((commit) => refs(world, commit)))).toEqual([
      ["old#1"],
      [],
      [],
      [],
      [],
    ]);
  });

  it("gives each part of a split, a deletion and a rewritten file to the right turn", async () => {
    const world = started();
    const base = world.read("src/cart.ts");
    const agent = new WritingAgent(world, "s")
      .write("Add a", "src/cart.ts", base + code("a") + code("b"))
      .write("Add c", "src/cart.ts", base + code("a") + code("b") + code("c"))
      .edit("Drop the base", "src/cart.ts", code("base"), "");
    await agent.record();
    const commits = [base + code("a"), base + code("a") + code("b") + code("c"), world.read("src/cart.ts")].map(
      (text) => world.commit("wip", { "src/cart.ts": text }),
    );
    expect(await Promise.all(commits.map((commit) => refs(world, commit)))).toEqual([["s#1"], ["s#1", "s#2"], ["s#3"]]);
  });

  it("prefers the attempt that was kept, and counts a fork's history once", async () => {
    const world = started();
    await new WritingAgent(world, "tried", { start: Date.now() - 3_600_000 })
      .write("Try", "a.ts", code("same"))
      .record();
    const kept = new WritingAgent(world, "kept").write("Again", "a.ts", code("same"));
    await kept.record();
    await world.ok(["import", kept.transcript.fork("fork-1").turn("More").write(world.root)]);
    expect(await refs(world, world.commit("Add"))).toEqual(["kept#1"]);
  });

  it("finds what sub-agents, here-documents and Codex wrote", async () => {
    const world = started();
    const { transcript } = new WritingAgent(world, "main");
    const write = (path: string) => ({ file_path: join(world.project, path), content: code(path[0]!) });
    transcript.prompt("Delegate").call("Agent", { prompt: "Write a" });
    const background = transcript.subagent("a1").user("Write a");
    transcript.result("Launched").reply("Started");
    for (let wait = 0; wait < 20; wait++) background.remark("Working");
    background.call("Write", write("a.ts")).result("ok").install(world.root);
    const echo = transcript.subagent("b1").call("Write", write("b.ts")).records[0];
    transcript
      .prompt("Echo")
      .link({ type: "progress", data: { type: "agent_progress", message: echo } })
      .reply("Done");
    transcript.prompt("Shell").call("Bash", { command: `cd src && cat > c.ts <<'EOF'\n${code("c")}EOF\nfalse` });
    transcript.result("Exit code 1", { failed: true }).reply("Done").bookkeeping();
    await world.ok(["import", transcript.install(world.root), "--into", "main-agent"]);
    const patch = `*** Begin Patch\n*** Add File: d.ts\n${code("d").replaceAll("export", "+export")}*** End Patch`;
    const codex = new CodexTranscript({ cwd: world.project })
      .prompt("Patch")
      .call("apply_patch", patch)
      .result("Success")
      .reply("Done")
      .bookkeeping();
    await world.ok(["import", codex.write(world.root), "--into", "codex"]);
    world.commit("All", { "a.ts": code("a"), "b.ts": code("b"), "src/c.ts": code("c"), "d.ts": code("d") });
    expect(await refs(world, "HEAD")).toEqual(["main-agent#1", "main-agent#2", "main-agent#3", "codex#1"]);
  });

  it("knows the turn that made a commit, by its hash or by its subject and time", async () => {
    const world = started();
    const start = Date.now() - month;
    const printed = world.commit("Regenerate", { "logo.png": "\0\0" });
    const at = (time: number) => {
      world.git(["commit", "--quiet", "--allow-empty", "-m", "wip", `--date=${new Date(time).toISOString()}`]);
      return world.git(["rev-parse", "HEAD"]);
    };
    const [quiet, namesake] = [at(start + 2000), at(start + 600_000)];
    const agent = new WritingAgent(world, "s", { start });
    agent.transcript.prompt("Save").call("Bash", { command: "git commit -qam wip" }).result("").reply("Saved");
    agent.transcript.prompt("Commit").call("Bash", { command: "git commit -F message" });
    agent.transcript
      .result(`[main ${printed.slice(0, 7)}] Regenerate\n 1 file changed`)
      .reply("Done")
      .bookkeeping();
    await agent.record();
    expect(await Promise.all([printed, quiet, namesake].map((each) => refs(world, each)))).toEqual([
      ["s#2"],
      ["s#1"],
      [],
    ]);
  });

  it("masks secrets, keeps no text in its index, and leaves git's index alone", async () => {
    const world = started();
    const password = "tr0ub4dor-and-h0rse";
    const url = `postgres://shop:${password}@db.example.com/shop`;
    await new WritingAgent(world, "db")
      .write(`Connect to ${url}`, "database.ts", `${code("db")}connect("${url}")`)
      .record();
    utimesSync(join(world.project, "src/cart.ts"), 1, 1);
    const before = statSync(join(world.project, ".git/index")).mtimeMs;
    expect(await world.ok(["why", "database.ts:1"])).toMatch(/Connect to postgres:\/\/shop:\[masked/);
    expect(await world.ok(["why", "database.ts:4", "--json"])).not.toContain(password);
    expect(statSync(join(world.project, ".git/index")).mtimeMs).toBe(before);
    const index = readFileSync(join(world.agitHome, "logs/alice/shop/cache/written-lines.db"), "latin1");
    expect(index).not.toMatch(new RegExp(`${password}|dbStep|database|Connect`));
    world.commit(`Use ${url}`);
    expect(await world.ok(["log"])).toContain("Use postgres://shop:[masked");
  });

  it("says what is wrong with a question, and works before anything is recorded", async () => {
    const world = started();
    world.git(["config", "blame.ignoreRevsFile", "absent"]);
    expect(await world.json(["why", "src/cart.ts:1"])).toMatchObject({ subject: "Start", thoughts: [], turns: [] });
    world.git(["init", "--quiet", "vendor/lib"]);
    world.write("vendor/lib/a.ts", code("lib"));
    const asked = [
      "nope",
      "src/cart.ts",
      "src/nope.ts:1",
      "src/cart.ts:5",
      "src/cart.ts:0",
      "HEAD~1..HEAD",
      "HEAD:src",
      "vendor/lib/a.ts:1",
    ];
    const runs = await Promise.all([
      ...asked.map((each) => world.run(["why", each])),
      world.run(["why"], { cwd: ".." }),
    ]);
    expect(runs.map((run) => run.code)).toEqual([3, 3, 3, 3, 2, 2, 3, 3, 4]);
    expect(runs[3]!.stderr).toContain("There is no line 5 in src/cart.ts, which has 4.");
  });
});
