import * as Effect from "effect/Effect";
import fc from "fast-check";
import { expect, test } from "vitest";
import { layerSharing } from "../adapters/share/index.ts";
import { founder, Machine } from "../cli/tests/team.ts";
import { currentProject, inProjectAgent } from "../core/agents/agents.ts";
import { cherryPick } from "../core/edit/cherry-pick.ts";
import { forkSession } from "../core/edit/fork.ts";
import { resolveSettled } from "../core/edit/prepare.ts";
import { revert } from "../core/edit/revert.ts";
import { EventStore } from "../core/log/event-store.ts";
import { beginMerge, chooseMerge } from "../core/merge/begin.ts";
import { changePicks } from "../core/merge/picks.ts";
import { continueMerge, mergeStatus, setSummary } from "../core/merge/transaction.ts";
import { projectAll } from "../core/projection/project.ts";
import { recordTurn } from "../core/record/record-turn.ts";
import { listSessions } from "../core/sessions/catalog.ts";
import { sessionNamed } from "../core/sessions/directory.ts";
import { clone } from "../core/share/clone.ts";
import { pull } from "../core/share/pull.ts";
import { planPush, push } from "../core/share/push.ts";
import { recordGains } from "../core/share/unrecorded.ts";
import { readView } from "../core/view/read-view.ts";
import { playHistory, runIn } from "./histories/play.ts";
import { histories } from "./histories/steps.ts";

const run = (machine, work) => runIn(machine, Effect.provide(inProjectAgent(work), layerSharing));

const cloneOf = async (url) => {
  const machine = new Machine();
  const cloning = Effect.flatMap(currentProject, (project) => clone(url, { agent: "team/shop", project }));
  expect((await runIn(machine, Effect.provide(cloning, layerSharing))).refused).toEqual([]);
  return machine;
};

const pushing = (url, names?) =>
  Effect.gen(function* () {
    return yield* push(yield* planPush({ name: "origin", url }, names && (yield* Effect.forEach(names, sessionNamed))));
  });

const pulling = (url) =>
  Effect.tap(pull({ name: "origin", url }), ({ refused }) => Effect.sync(() => expect(refused).toEqual([])));

/** A ref says where an event lies on this machine, and so may differ. */
const viewsOf = (names) =>
  Effect.forEach(names, (name) =>
    Effect.map(readView(name), (events) => events.map((event) => ({ ...event, ref: "" }))),
  );

test(
  "push then clone keeps every VIEW and commit, in whatever order the sessions are pushed",
  () =>
    fc.assert(
      fc.asyncProperty(histories(14), fc.nat(), async (steps, first) => {
        const { alice, url } = await founder();
        const names = [...(await playHistory(alice, steps)).keys()];
        const early = [names[first % names.length]];
        await run(alice, pushing(url, early));
        const bob = await cloneOf(url);
        expect(await run(bob, viewsOf(early))).toEqual(await run(alice, viewsOf(early)));

        expect((await run(alice, pushing(url))).withheld).toEqual([]);
        expect((await run(bob, pulling(url))).displaced).toEqual([]);
        for (const machine of [bob, await cloneOf(url)]) {
          expect(await run(machine, viewsOf(names))).toEqual(await run(alice, viewsOf(names)));
          expect(machine.tips()).toEqual(alice.tips());
        }
      }),
      { seed: Number(process.env["SEED"] ?? 4), endOnFailure: true, numRuns: Number(process.env["RUNS"] ?? 4) },
    ),
  600_000,
);

test("a push or a pull reads only the sessions that changed", async () => {
  const { alice, url } = await founder();
  const say = (name) => recordTurn(name, [{ kind: "prompt", text: name }]);
  const sessionsReadBy = (work) =>
    Effect.gen(function* () {
      const store = yield* EventStore;
      const touched = new Set();
      const read = (stream, selection) => {
        if (/^(?:session|about)\//.test(stream)) touched.add(stream.split("/")[1]);
        return store.read(stream, selection);
      };
      yield* Effect.provideService(Effect.andThen(recordGains(), work), EventStore, { ...store, read });
      return touched.size;
    });
  await run(alice, Effect.forEach(["a", "b", "c", "d"], say));
  expect(await run(alice, sessionsReadBy(pushing(url)))).toBe(4);
  const bob = await cloneOf(url);
  for (const machine of [alice, bob]) await run(machine, sessionsReadBy(pulling(url)));

  expect(await run(alice, sessionsReadBy(Effect.andThen(pulling(url), pushing(url))))).toBe(0);
  expect(await run(alice, Effect.andThen(say("a"), sessionsReadBy(pushing(url))))).toBe(1);
  expect(await run(bob, sessionsReadBy(pulling(url)))).toBe(1);
  expect(bob.tips()).toEqual(alice.tips());
});

const move = fc.record({
  machine: fc.nat(2),
  kind: fc.constantFrom("turn", "turn", "turn", "fork", "revert", "pick", "push", "push", "push one", "pull", "merge"),
  session: fc.nat(5),
  other: fc.nat(5),
});

const mergeAll = (source, into) =>
  Effect.gen(function* () {
    if (!(yield* beginMerge(yield* chooseMerge({ source, into }), false))) return;
    yield* changePicks(
      "pick",
      (yield* mergeStatus).turns.map(({ ref }) => ref),
    );
    yield* setSummary("Joined.");
    yield* continueMerge;
  });

const play = (url, { kind, session, other }, text) =>
  Effect.gen(function* () {
    const names = (yield* listSessions).map(({ name }) => name).toSorted();
    const [name, source] = [names[session % names.length], names[other % names.length]];
    // Machines choose the same few names, so that sessions also meet which share nothing but a name.
    const fresh = `f${other % 2}`;
    if (kind === "turn") yield* recordTurn(other === 0 ? fresh : name, [{ kind: "prompt", text }]);
    if (kind === "fork" && !names.includes(fresh)) yield* forkSession(yield* resolveSettled(name), fresh);
    if (kind === "revert") yield* revert([`${name}#-1`], name);
    if (kind === "pick") yield* cherryPick([`${source}#-1`], name);
    if (kind === "push") yield* pushing(url);
    if (kind === "push one") yield* pushing(url, [name]);
    if (kind !== "pull" && kind !== "merge") return;
    for (const { relation, renamedTo, branch } of (yield* pulling(url)).displaced) {
      if (kind === "merge" && relation === "diverged") yield* mergeAll(renamedTo, branch);
    }
  });

test(
  "replicas converge, and lose no turn",
  () =>
    fc.assert(
      fc.asyncProperty(fc.array(move, { minLength: 12, maxLength: 24 }), async (moves) => {
        const { alice, url } = await founder();
        await run(alice, Effect.andThen(recordTurn("exp", [{ kind: "prompt", text: "start" }]), pushing(url)));
        const machines = [alice, await cloneOf(url), await cloneOf(url)];
        for (const [index, each] of moves.entries())
          await run(machines[each.machine], play(url, each, `turn ${index}.`));

        for (const machine of machines) {
          expect((await run(machine, Effect.andThen(pulling(url), pushing(url)))).withheld).toEqual([]);
        }
        const published = alice.tips(url);
        const names = Object.keys(published).filter((name) => name !== "main");
        for (const machine of machines) {
          await run(machine, Effect.andThen(pulling(url), projectAll()));
          expect(machine.tips()).toMatchObject(published);
          expect(await run(machine, viewsOf(names))).toEqual(await run(alice, viewsOf(names)));
        }
        const subjects = alice.git(["-C", url, "log", "--branches", "--format=%s"]).split("\n");
        const recorded = moves.flatMap(({ kind }, index) => (kind === "turn" ? [`turn ${index}.`] : []));
        expect(subjects.filter((subject) => subject.startsWith("turn ")).toSorted()).toEqual(recorded.toSorted());
      }),
      { seed: Number(process.env["SEED"] ?? 4), endOnFailure: true, numRuns: Number(process.env["RUNS"] ?? 4) },
    ),
  600_000,
);
