import { readdirSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { describe, expect, it } from "vitest";
import { World } from "../../cli/tests/harness.ts";
import { code, WritingAgent } from "../../cli/tests/writing-agent.ts";
import { inAgent } from "../../core/agents/agents.ts";
import type { AgentServices } from "../../core/agents/home.ts";
import { fingerprintsOf } from "../../core/links/fingerprint.ts";
import { nameTurn } from "../../core/links/linked-turn.ts";
import {
  commitsOfTurns,
  turnsBehindCommits,
  turnsBehindDiff,
  turnsThatTouched,
  uncommittedTurns,
} from "../../core/links/links.ts";
import { changesInPatch } from "../../core/links/patch.ts";
import { EventStore } from "../../core/log/event-store.ts";
import { findSession } from "../../core/refs/resolve.ts";
import { lineOf } from "../../core/sessions/line.ts";
import { layerHome } from "../agents/home.ts";
import { layerCheckout } from "../code/checkout.ts";
import { layerSettings } from "../config/settings.ts";
import { layerToolkit } from "../machine.ts";
import { layerCodeHistory } from "./code-history.ts";
import { layerWorkIndex } from "./work-index.ts";
import { layerWorkTree } from "./work-tree.ts";

const layerOf = ({ project, agitHome }: World) =>
  Layer.mergeAll(
    layerHome(agitHome),
    layerToolkit,
    layerCodeHistory(project),
    layerWorkIndex(agitHome),
    layerWorkTree(agitHome),
  ).pipe(Layer.provide(layerCheckout(project)), Layer.provide(layerSettings(project, agitHome)));

type Services = Layer.Success<ReturnType<typeof layerOf>> | AgentServices;

const run = <A, E>(world: World, work: Effect.Effect<A, E, Services>) =>
  Effect.runPromise(Effect.provide(inAgent("alice/shop", work), layerOf(world)));

const refs = (turns: ReadonlyArray<{ ref: string }>) => turns.map(({ ref }) => ref);
const touched = async (world: World, path: string) => refs(await run(world, turnsThatTouched(path)));
const indexOf = (world: World) => join(world.agitHome, "logs/alice/shop/cache/written-lines.db");

describe("links", () => {
  it("go from commits, diffs and files to turns, and from turns to commits", async () => {
    const world = new World();
    const agent = new WritingAgent(world, "s").write("One", "a.ts", code("one")).write("Two", "sub/a.ts", code("two"));
    await agent.record();
    const waiting = Effect.flatMap(uncommittedTurns, (turns) => Effect.forEach(turns, nameTurn));
    expect(refs((await run(world, waiting)).flat())).toEqual(["s#1", "s#2"]);

    world.git(["add", "a.ts"]);
    const staged = changesInPatch(world.git(["diff", "--cached"]));
    expect(refs(await run(world, turnsBehindDiff(staged)))).toEqual(["s#1"]);
    world.git(["commit", "--quiet", "-m", "One"]);
    expect(refs((await run(world, waiting)).flat())).toEqual(["s#2"]);

    world.git(["switch", "--quiet", "-c", "side"]);
    const second = world.commit("Two");
    world.commit("By hand", { "b.ts": code("three") });
    const latest = turnsBehindCommits({ from: ["HEAD"], limit: 2 });
    expect(await run(world, latest)).toMatchObject([
      { turns: [] },
      { commit: { id: second }, turns: [{ ref: "s#2", subject: "Two" }] },
    ]);

    world.git(["switch", "--quiet", "-"]);
    const line = await run(world, Effect.flatMap(findSession("s"), lineOf));
    const found = await run(world, commitsOfTurns(line));
    expect(found.map(({ turn, commit }) => `${turn} ${commit.subject}`).toSorted()).toEqual(["1 One", "2 Two"]);
    expect(await run(world, commitsOfTurns(line, 2))).toMatchObject([{ commit: { id: second } }]);
    expect([await touched(world, "a.ts"), await touched(world, "sub/a.ts")]).toEqual([["s#1"], ["s#2"]]);
  });

  it("catch up with new turns, and with a failure that was settled later than its call", async () => {
    const world = new World();
    const agent = new WritingAgent(world, "s").write("One", "a.ts", code("one"));
    agent.transcript.prompt("Two").call("Write", { file_path: join(world.project, "a.ts"), content: code("two") });
    const path = agent.transcript.write(world.root);
    utimesSync(path, 1, 1);
    await world.ok(["import", path, "--into", "s"]);
    expect(await touched(world, "a.ts")).toEqual(["s#2", "s#1"]);
    agent.transcript.result("Denied", { failed: true }).reply("I could not").bookkeeping();
    await agent.write("Three", "a.ts", code("three")).record();
    expect(await touched(world, "a.ts")).toEqual(["s#3", "s#1"]);
  });

  it("forget a dropped stream, down to the bytes", async () => {
    const world = new World();
    await new WritingAgent(world, "gone").write("One", "a.ts", code("one")).record();
    await new WritingAgent(world, "stays").write("Two", "a.ts", code("two")).record();
    const holds = (name: string) => readFileSync(indexOf(world)).includes(String(fingerprintsOf(code(name))[0]));
    expect([await touched(world, "a.ts"), holds("one")]).toEqual([["stays#1", "gone#1"], true]);
    await run(
      world,
      Effect.flatMap(findSession("gone"), ({ stream }) => EventStore.use((store) => store.drop(stream))),
    );
    expect([await touched(world, "a.ts"), holds("one"), holds("two")]).toEqual([["stays#1"], false, true]);
  });

  it("are indexed by several processes at once, and again when the file is damaged", async () => {
    const world = new World();
    await new WritingAgent(world, "s").write("One", "a.ts", code("one")).record();
    world.commit("One");
    const answers = await Promise.all([1, 2, 3, 4].map(() => world.json(["why"])));
    expect(answers.map(({ turns }) => turns.map(({ evidence }: { evidence: string }) => evidence))).toEqual(
      answers.map(() => ["wrote 3 lines of this change, in a.ts"]),
    );
    const sound = readFileSync(indexOf(world));
    for (const damaged of ["garbage ".repeat(99), sound.subarray(0, 5000), Buffer.from(sound).fill(7, 4096)]) {
      writeFileSync(indexOf(world), damaged);
      expect(await touched(world, "a.ts")).toEqual(["s#1"]);
    }
  });

  it("leave no file open in a process that goes on", async () => {
    const world = new World();
    await new WritingAgent(world, "s").write("One", "a.ts", code("one")).record();
    await touched(world, "a.ts");
    const before = readdirSync("/dev/fd").length;
    for (let round = 0; round < 20; round++) await touched(world, "a.ts");
    expect(readdirSync("/dev/fd").length).toBeLessThan(before + 5);
  });
});
