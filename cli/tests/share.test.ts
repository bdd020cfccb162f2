import { existsSync, mkdirSync, rmSync, utimesSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { madeUpSecrets } from "../../properties/support/secrets.ts";
import { founder, Machine, talk } from "./team.ts";

describe.concurrent("push and clone", () => {
  test("nothing leaves unasked, and a clone on either store has the same commits", async () => {
    const { alice, url } = await founder("hub");
    const exp = talk("exp", "one", "two");
    await alice.record(exp, "exp");
    const unasked = await alice.run(["push"]);
    expect(unasked).toMatchObject({ code: 8, stderr: expect.stringMatching(/exp +2 turns +[\d.]+ KB +no masks +new/) });
    expect((await alice.terminal(["push"], { answers: [["[y/N]", "n\r"]] })).code).toBe(1);
    await alice.ok(["push", "--dry-run", "-y"]);
    expect(alice.tips(url)).toEqual({});

    await alice.ok(["push", "-y"]);
    await alice.record(exp.turn("three"));
    expect(await alice.json(["status"])).toMatchObject({ remote: { name: "origin", url }, unpushed: 1 });
    expect((await alice.json(["push"])).leaving).toMatchObject([{ branch: "exp", turns: 1, isNew: false }]);
    expect(await alice.ok(["status"])).toContain("all context is pushed");
    const bob = await new Machine({ env: { AGIT_STORE: "level" } }).join(url);
    expect(bob.tips()).toEqual(alice.tips());
    expect(await bob.json(["view", "exp"])).toEqual(await alice.json(["view", "exp"]));
    expect((await bob.json(["pull"])).pulled).toEqual([]);
    expect((await bob.json(["push"])).pushed).toEqual([]);

    rmSync(bob.repository, { recursive: true });
    await bob.ok(["pull"]);
    expect(bob.tips()).toEqual(alice.tips());
  });

  test("long lists fold, except in a dry run or with -v", async () => {
    const { alice, url } = await founder("hub");
    const folder = join(alice.root, "many");
    mkdirSync(folder);
    for (let index = 0; index < 23; index++) talk(`s${index}`, `Task ${index}`).write(folder);
    const named = (text) => text.match(/task-/g).length;
    const imported = await alice.ok(["import", folder]);
    expect([named(imported), imported]).toEqual([20, expect.stringMatching(/and 3 more.*\nRecorded 23 turns of 23/)]);
    expect(named((await alice.run(["push", "--dry-run"])).stderr)).toBe(23);
    const { stderr } = await alice.run(["push", "-y"]);
    expect([named(stderr), stderr]).toEqual([20, expect.stringMatching(/and 3 more.*\nIn all: 23 turns/)]);
    const cloned = await new Machine().run(["clone", url]);
    expect([named(cloned.stdout), cloned.stderr]).toEqual([20, expect.stringContaining("`agit setup` adds hooks")]);
    expect(named(await new Machine().ok(["clone", url, "-v"]))).toBe(23);
  });

  test("with no hooks, push and pull first record what the transcripts have gained", async () => {
    const { alice, url } = await founder();
    const exp = talk("exp", "one");
    const write = (transcript) => utimesSync(transcript.write(join(alice.root, "transcripts")), 1e9, 1e9);
    await alice.record(exp, "exp");
    await alice.ok(["push", "-y"]);
    for (const [prompt, command] of [
      ["two", ["push"]],
      ["three", ["push", "exp"]],
      ["four", ["pull"]],
    ] as const) {
      write(exp.turn(prompt));
      await alice.ok(command);
      const repository = command[0] === "push" ? url : alice.repository;
      expect(alice.git(["-C", repository, "log", "-1", "--format=%s", "exp"])).toBe(prompt);
    }
    write(talk("exp", "rewritten"));
    expect(await alice.run(["push"])).toMatchObject({
      code: 0,
      stderr: expect.stringMatching(/may lack its latest turns[^]*agit settle exp --fork/),
    });
  });

  test("a fork brings its history, which takes its own name once that is pushed", async () => {
    const { alice, url } = await founder("hub");
    await alice.record(talk("exp", "one", "two", "three"), "exp");
    await alice.ok(["fork", "exp#2", "-b", "side"]);
    const { leaving } = await alice.json(["push", "side", "-y"]);
    expect(leaving).toContainEqual(expect.objectContaining({ branch: "exp", turns: 2, asHistory: true }));
    expect(Object.keys(alice.tips(url))).toEqual(["main", "side"]);
    expect(alice.objects(url)).not.toContain("three");

    const bob = await new Machine().join(url);
    expect(await bob.prompts("side")).toEqual(["one", "two"]);
    expect((await bob.json(["push"])).pushed).toEqual([]);
    await alice.ok(["push", "-y"]);
    await bob.ok(["pull"]);
    expect(await bob.turnsBySession()).toEqual({ exp: 3, side: 2 });
    expect(bob.tips()).toEqual(alice.tips());
  });

  test("a private session stays when its transcript is rewritten from the start", async () => {
    const { alice, url } = await founder();
    await alice.record(talk("pay", "salaries"), "pay");
    await alice.ok(["private", "pay"]);
    await alice.ok([
      "import",
      "--fork",
      talk("pay").raw({ type: "mode" }).reply("Hi").turn("bonuses").write(alice.root),
    ]);
    expect(await alice.json(["sessions"])).toHaveLength(2);
    await alice.ok(["push", "-y"]);
    expect(alice.objects(url)).not.toContain("bonuses");
  });

  test("a private session leaves neither by name, nor under a fork, nor under a pick", async () => {
    const { alice, url } = await founder();
    await alice.record(talk("pay", "salaries"), "pay");
    await alice.record(talk("exp", "one"), "exp");
    await alice.record(talk("open", "two"), "open");
    await alice.ok(["fork", "pay", "-b", "child"]);
    await alice.ok(["cherry-pick", "pay#1", "--into", "exp"]);
    await alice.ok(["private", "pay"]);
    for (const ref of ["pay", "child", "exp"]) {
      const { code, stdout } = await alice.run(["push", ref, "-y", "--json"]);
      expect([code, JSON.parse(stdout).error]).toMatchObject([
        4,
        { code: 4, message: expect.stringContaining("private") },
      ]);
    }
    expect((await alice.json(["push", "-y"])).withheld).toHaveLength(2);
    expect(Object.keys(alice.tips(url))).toEqual(["main", "open"]);
    expect(alice.objects(url)).not.toContain("salaries");

    await alice.ok(["private", "pay", "--undo"]);
    await alice.ok(["push", "-y"]);
    expect(await (await new Machine().join(url)).prompts("exp")).toEqual(["one", "salaries"]);
  });

  test("someone else's agent is read and forked by its name, and the project keeps its own", async () => {
    const { alice, url } = await founder();
    await alice.record(talk("exp", "one", "two"), "exp");
    await alice.ok(["push", "-y"]);
    const bob = new Machine();
    await bob.record(talk("own", "mine"), "own");
    await bob.ok(["clone", url, "alice/notes", "--no-bind"]);
    await bob.ok(["fork", "alice/notes@exp#1", "-b", "mine"]);
    expect(await bob.prompts("alice/notes@mine")).toEqual(["one"]);
    expect(await bob.turnsBySession()).toEqual({ own: 1 });
    expect((await bob.run(["clone", join(bob.root, "other.git"), "alice/notes"])).code).toBe(4);
  });

  test("a repository of code is refused, and nothing is made of it", async () => {
    const bob = new Machine();
    bob.commit("Start", { "a.txt": "code" });
    expect(await bob.run(["clone", bob.project, "team/shop"])).toMatchObject({
      code: 4,
      stderr: expect.stringContaining("other than an agent"),
    });
    expect(await bob.json(["agents"])).toEqual([]);
    await bob.record(talk("exp", "one"), "exp");
    await bob.ok(["remote", "add", "origin", "."]);
    for (const command of ["push", "pull"]) expect((await bob.run([command, "-y"])).code).toBe(4);
    expect(Object.keys(bob.tips(bob.project))).toEqual(["main"]);
    expect((await bob.run(["remote", "add", "up", "--", "--upload-pack=touch x"])).code).toBe(2);
    expect((await bob.run(["hub", "init", bob.project])).code).toBe(4);
    expect(existsSync(join(bob.project, "hooks"))).toBe(false);
  });

  test("refused credentials exit 5 and a dead server 6, and neither shows the password", async () => {
    const alice = new Machine({ env: { no_proxy: "*" } });
    const server = createServer((_, response) => response.writeHead(401, { "WWW-Authenticate": "Basic" }).end());
    await new Promise<void>((done) => server.listen(0, "127.0.0.1", done));
    await alice.record(talk("exp", "one"), "exp");
    const url = `http://alice:sesame@127.0.0.1:${(server.address() as AddressInfo).port}/shop.git`;
    const said = [await alice.run(["remote", "add", "origin", url]), await alice.run(["remote"])];
    said.push(await alice.run(["push", "-y"]));
    await new Promise((done) => server.close(done));
    said.push(await alice.run(["pull"]), await alice.run(["clone", url, "team/other"]));
    expect(said.map(({ code }) => code)).toEqual([0, 0, 5, 6, 6]);
    expect(said.map(({ stdout, stderr }) => stdout + stderr).join()).not.toContain("sesame");
  });
});

describe.concurrent("two machines", () => {
  test("when both moved, the published side keeps the name, and after a merge both agree", async () => {
    const { alice, url } = await founder("hub");
    await alice.record(talk("exp", "one", "two"), "exp");
    await alice.ok(["push", "-y"]);
    const bob = await new Machine().join(url);
    await alice.record(talk("exp", "one", "two", "alice's"));
    await bob.record(talk("exp", "one", "two").raw({ type: "mode" }).turn("bob's"));
    await alice.ok(["push"]);
    expect(await bob.run(["push"])).toMatchObject({ code: 4, stderr: expect.stringContaining("agit pull") });

    const pulled = await bob.run(["pull", "--json"]);
    const fork = /agit merge (\S+) --into exp/.exec(JSON.parse(pulled.stdout).error.fix)![1]!;
    expect(pulled.code).toBe(4);
    expect(await bob.prompts("exp")).toEqual(["one", "two", "alice's"]);
    expect(await bob.prompts(fork)).toEqual(["one", "two", "bob's"]);
    await bob.ok(["merge", "--manual"]);
    await bob.ok(["merge", "pick", `${fork}#3`]);
    await bob.ok(["merge", "summary", "-m", "Both ways work."]);
    await bob.ok(["merge", "--continue"]);
    await bob.ok(["push", "-y"]);
    expect([(await alice.run(["push"])).code, (await alice.run(["push", "exp"])).code]).toEqual([0, 4]);
    await alice.ok(["pull"]);
    expect(alice.tips()).toEqual(bob.tips());
    expect(await alice.json(["view", "exp"])).toEqual(await bob.json(["view", "exp"]));
    expect(await alice.prompts("exp")).toEqual(["one", "two", "alice's", "bob's"]);
  });

  test("shared files merge, and each replica's reasoning travels", async () => {
    const { alice, url } = await founder("hub");
    const share = async (machine: Machine, path: string) => {
      machine.write(path, `${path}\n`);
      await machine.ok(["files", "add", path]);
      await machine.ok(["files", "commit", "-m", `Add ${path}`]);
      await machine.ok(["record", `why ${path}`]);
      machine.git(["add", path]);
      await machine.ok(["commit", "-m", `Add ${path}`]);
    };
    await share(alice, "AGENTS.md");
    await alice.record(talk("exp", "one"), "exp");
    expect((await alice.run(["push", "-y"])).stderr).toMatch(/reasoning\/\w+ +1 reasoning commit[^]*main +1 commit/);
    const bob = await new Machine().join(url);
    bob.git(["pull", "--quiet", alice.project, "main"]);
    expect((await bob.json(["why", "HEAD"])).thoughts).toMatchObject([{ text: "why AGENTS.md" }]);

    await Promise.all([share(alice, "memory/a.md"), share(bob, "memory/b.md")]);
    await alice.ok(["push"]);
    expect((await bob.run(["push", "-y"])).code).toBe(4);
    await bob.ok(["pull"]);
    await bob.ok(["push"]);
    await alice.ok(["pull"]);
    expect(alice.tips()).toEqual(bob.tips());
    expect(alice.read(join(alice.repository, "memory/b.md"))).toBe("memory/b.md\n");
  });

  test("a client's file that both machines have is recorded once, masked or not, whoever is ahead", async () => {
    const { alice, url } = await founder();
    const { line, value } = madeUpSecrets("twice")[0]!;
    const exp = talk("exp", "one", line);
    const helper = exp.subagent("a1").turn(line);
    const record = (machine: Machine, transcript = exp) => {
      helper.write(join(machine.root, "transcripts", exp.id, "subagents"));
      return machine.record(transcript);
    };
    await record(alice);
    await alice.ok(["push", "-y"]);
    const bob = await new Machine().join(url);
    await record(bob, talk("exp", "one"));
    await record(bob);
    expect(bob.tips()).toEqual(alice.tips());

    await record(bob, exp.turn("three"));
    await bob.ok(["push"]);
    await alice.ok(["pull"]);
    await record(alice, exp.turn("four"));
    await alice.ok(["push"]);
    await bob.ok(["pull"]);
    for (const machine of [alice, bob]) expect(Object.values(await machine.turnsBySession())).toEqual([4]);
    expect((await alice.json(["log", exp.id])).map(({ kind }: { kind: string }) => kind)).toEqual(
      Array(4).fill("turn"),
    );
    expect(await alice.ok(["export", exp.id, "--format", "native"])).toBe(exp.text);
    expect(alice.objects(url)).not.toContain(value);

    await record(bob, talk("exp", "one", line, "three").raw({ type: "mode" }).turn("another fourth"));
    expect(Object.values(await bob.turnsBySession())).toEqual([4, 4]);
  });

  test("a clone brings along what the project recorded, and a session that both have stays one", async () => {
    const { alice, url } = await founder();
    await alice.record(talk("exp", "one", "two", "three"), "exp");
    await alice.record(talk("a", "hers"), "clash");
    await alice.ok(["push", "-y"]);
    const bob = new Machine();
    await bob.ok(["init", "team/shop"]);
    await bob.record(talk("exp", "one", "two"));
    await bob.record(talk("b", "his"), "clash");
    const { renamed } = await bob.json(["clone", url, "team/joined"]);
    expect(await bob.turnsBySession()).toEqual({ exp: 3, clash: 1, [renamed[0].renamedTo]: 1 });
    expect(await bob.prompts("clash")).toEqual(["hers"]);
  });
});
