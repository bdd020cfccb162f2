import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import * as Stream from "effect/Stream";
import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import {
  EventStore,
  layerGit,
  layerMemory,
  layerStandalone,
  updateGit,
  recordTurn,
  repairInto,
} from "../adapters/index.ts";
import { layerKeepers } from "../adapters/keepers.ts";
import { World } from "../cli/tests/harness.ts";
import { agentGit } from "../cli/tests/recording.ts";
import { inProjectAgent } from "../core/agents/agents.ts";
import { checkAgent } from "../core/doctor/doctor.ts";
import { repair } from "../core/doctor/repair.ts";
import { redact } from "../core/erase/redact.ts";
import { shownView, textOfShown } from "../core/export/conversation.ts";
import { withRef } from "../core/refs/resolve.ts";
import { sessionNamed } from "../core/sessions/directory.ts";
import { readEntries } from "../core/sessions/stored-entry.ts";
import { playHistory, runIn } from "./histories/play.ts";
import { histories } from "./histories/steps.ts";
import { corruptions } from "./support/corruptions.ts";

afterEach(() => vi.unstubAllEnvs());

const run = (world, work) => runIn(world, inProjectAgent(Effect.provide(work, layerKeepers(world.agitHome))));
const viewsOf = (world, names) =>
  runIn(
    world,
    Effect.forEach(names, (name) => withRef(name, (ref) => Stream.runCollect(Stream.map(shownView(ref), textOfShown)))),
  );
const options = (numRuns) => ({
  seed: Number(process.env.SEED ?? 5),
  numRuns: Number(process.env.RUNS ?? numRuns),
  endOnFailure: true,
});

test("doctor passes on every history, also after a redaction, which gives the commits of a rebuild", async () => {
  const property = fc.asyncProperty(histories(20), fc.nat(5), async (steps, number) => {
    const world = new World();
    const sessions = await playHistory(world, steps);
    expect(await run(world, checkAgent)).toMatchObject({ findings: [], compared: true, sessions: sessions.size });

    const values = [`prompt ${number + 1}.`, `reply ${number + 2}.`, "merge "];
    await run(world, redact(values));
    expect((await run(world, checkAgent)).findings).toEqual([]);
    const objects = agentGit(world, "cat-file", "--batch-all-objects", "--batch");
    expect(values.filter((value) => objects.includes(value))).toEqual([]);
    const refs = agentGit(world, "for-each-ref");
    rmSync(join(world.agitHome, "agents"), { recursive: true });
    await run(world, checkAgent);
    expect(agentGit(world, "for-each-ref")).toBe(refs);
  });
  await fc.assert(property, options(8));
}, 600_000);

test("doctor names the invariant that each corruption breaks, and a repair restores every VIEW and commit", async () => {
  const secondTurn = { kind: "settle", session: 0, runtime: "claude-code", tool: false };
  const places = fc.infiniteStream(fc.noBias(fc.nat()));
  const property = fc.asyncProperty(histories(16), places, async (steps, numbers) => {
    const world = new World();
    const names = [...(await playHistory(world, [secondTurn, ...steps])).keys()];
    const state = async () => ({
      views: await viewsOf(world, names),
      branches: agentGit(world, "for-each-ref", "refs/heads"),
    });
    const sound = await state();
    const read = (name) =>
      Effect.flatMap(sessionNamed(name), (session) =>
        Effect.map(readEntries(session.stream), (entries) => ({ session, entries })),
      );
    const victims = (await run(world, Effect.forEach(names, read))).filter(
      ({ entries }) => entries.length > 1 && entries.some(({ stored }) => stored.length > 0),
    );
    const backup = join(world.root, "backup");
    cpSync(world.agitHome, backup, { recursive: true });

    for (const [name, { breaks, apply }] of Object.entries(corruptions)) {
      const victim = victims[numbers.next().value % victims.length];
      const folders = {
        storeFolder: join(world.agitHome, "logs/alice/shop/fs"),
        repository: join(world.agitHome, "agents/alice/shop"),
      };
      await run(world, apply({ ...victim, ...folders, at: numbers.next().value }));
      const { before, after } = await run(world, repair);
      const blames = ({ invariant, where }) =>
        invariant === breaks && where.startsWith(breaks === "main" ? "main" : victim.session.name);
      expect(
        before.findings.some(
          (finding) => blames(finding) || (finding.invariant === breaks && finding.stream?.startsWith("about/")),
        ),
        name,
      ).toBe(true);
      // Under a sound hash chain, what pointed at a moved entry is truly astray too.
      const others = before.findings.filter(({ invariant }) => invariant !== breaks && !name.includes("sound"));
      expect({ others, left: after.findings, ...(await state()) }, name).toEqual({ others: [], left: [], ...sound });
      rmSync(world.agitHome, { recursive: true });
      cpSync(backup, world.agitHome, { recursive: true });
    }
  });
  await fc.assert(property, options(3));
}, 600_000);

test("a store that is not agit's own is repaired into another, and left as it was", () => {
  const { root } = new World();
  return Effect.gen(function* () {
    const [store, scope] = [yield* EventStore, yield* Effect.scope];
    for (const text of ["one", "two"]) yield* recordTurn("exp", [{ kind: "prompt", text }]);
    yield* updateGit();
    const { stream } = yield* sessionNamed("exp");
    yield* store.drop(stream);
    const empty = Effect.map(Layer.buildWithScope(Layer.fresh(layerMemory), scope), Context.get(EventStore));
    const repaired = yield* repairInto(empty);
    expect(repaired).toMatchObject({ mended: [{ session: "exp", restored: 2 }], after: { findings: [] } });
    expect([yield* store.version(stream), yield* repaired.store.version(stream)]).toEqual([0, 2]);
  }).pipe(
    Effect.provide([layerStandalone(layerMemory), layerGit(join(root, "git"))]),
    Effect.scoped,
    Effect.runPromise,
  );
});
