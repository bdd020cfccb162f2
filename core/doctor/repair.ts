import * as Clock from "effect/Clock";
import * as Effect from "effect/Effect";
import type { AgentServices } from "../agents/home.ts";
import { type Erasing, finishForgetting } from "../erase/forget.ts";
import { purgeProjections } from "../erase/purge.ts";
import type { AgitError } from "../errors.ts";
import { readMain } from "../files/main-log.ts";
import { followMainLocked, keepInheritedLocked } from "../files/main.ts";
import type { Cache } from "../log/cache.ts";
import type { OldLog, Store } from "../log/copy.ts";
import { EventStore } from "../log/event-store.ts";
import { keptLog } from "../log/keeper.ts";
import { asideRefs, keptRepository } from "../projection/keeper.ts";
import { readLedger, writeLedger, writeOverall } from "../projection/ledger.ts";
import { catchUpLocked } from "../projection/project.ts";
import { Repository } from "../projection/repository.ts";
import { readEntries } from "../sessions/stored-entry.ts";
import { enterChains } from "../share/enter.ts";
import { readHoldings } from "../share/holdings.ts";
import { planIntake } from "../share/intake.ts";
import { ownObjects } from "../share/objects.ts";
import { type Checking, strayBranches, turnOnMain } from "./check-git.ts";
import { checkLocked, type Report } from "./doctor.ts";
import { type Finding, repairCommand } from "./finding.ts";
import { type Salvaged, salvageLog } from "./salvage.ts";

type Step<A, R = never> = Effect.fn.Return<A, AgitError, Checking | R>;

export type Mended =
  | ({ readonly kind: "salvaged" } & Salvaged)
  | { readonly kind: "log-set-aside" | "git-set-aside"; readonly path: string }
  | { readonly kind: "commits-set-aside"; readonly branch: string; readonly ref: string }
  | { readonly kind: "reprojected"; readonly session: string }
  | { readonly kind: "read-back"; readonly session: string; readonly entries: number };

/** Has the projection look at everything again, since the masks and positions that it has noted may be no more. */
const distrustLedgers: Effect.Effect<void, AgitError, Checking> = Effect.gen(function* () {
  for (const stream of yield* (yield* keptRepository).projectedStreams) {
    const ledger = yield* readLedger(stream);
    if (ledger?.masks) yield* writeLedger(stream, { ...ledger, masks: 0 });
  }
  yield* writeOverall({ masks: 0 });
});

/** Takes these sessions' branches out of git, to be projected again. Commits that are not the log's keep a ref. */
const withdrawBranches = Effect.fnUntraced(function* (
  streams: ReadonlySet<string>,
  strays: ReadonlyArray<string>,
): Step<Array<Mended>> {
  const [git, holdings] = [yield* keptRepository, yield* readHoldings];
  const refs = yield* git.refs;
  const stamp = new Date(yield* Clock.currentTimeMillis).toISOString().replaceAll(/\D/g, "");
  const moves = new Map<string, string | undefined>();
  const mended: Array<Mended> = [];
  const takeOff = (branch: string, keep: boolean, to?: string): void => {
    const [tip, ref] = [refs.get(`refs/heads/${branch}`), `${asideRefs}${stamp}/${branch}`];
    if (tip === undefined) return;
    moves.set(`refs/heads/${branch}`, to);
    if (!keep) return;
    moves.set(ref, tip);
    mended.push({ kind: "commits-set-aside", branch, ref });
  };
  for (const branch of strays) takeOff(branch, true);
  for (const stream of streams) {
    const holding = holdings.byStream.get(stream);
    const branch = holding?.session.name ?? (yield* readLedger(stream))?.branch ?? "";
    const tip = refs.get(`refs/heads/${branch}`) ?? "";
    takeOff(branch, !holdings.places.has(tip) || tip === holding?.commits.at(-1));
    if (holding?.length) mended.push({ kind: "reprojected", session: branch });
  }
  if (yield* turnOnMain) takeOff("main", true, (yield* readMain).head);
  // The refs that keep commits come first, since moving main takes a git of its own.
  yield* git.moveRefs(new Map([...moves].filter(([ref]) => ref.startsWith(asideRefs))));
  yield* git.moveRefs(moves);
  for (const stream of streams) yield* writeLedger(stream, undefined);
  yield* writeOverall({ masks: 0 });
  return mended;
});

/** When git is ahead of the log, the log takes what it lacks. All else that git has wrong is projected again. */
const mendGit = Effect.fnUntraced(function* (findings: ReadonlyArray<Finding>): Step<Array<Mended>> {
  const [repository, holdings] = [yield* Repository, yield* readHoldings];
  const [shared, branches] = [yield* repository.shared, yield* (yield* ownObjects).branches];
  const strays = yield* strayBranches(holdings);
  const streams = new Set(findings.flatMap(({ stream }) => stream ?? []));
  const ahead = new Map(strays);
  for (const stream of streams) {
    const holding = holdings.byStream.get(stream);
    const [last, tip] = [holding?.commits.at(-1), branches.get(holding?.session.name ?? "")];
    if (!holding || !last || !tip || holdings.places.has(tip) || (yield* shared.present([last])).length === 0) continue;
    if (yield* shared.isAncestor(last, tip)) ahead.set(holding.session.name, tip);
  }
  const intake = yield* planIntake(holdings, ahead);
  const { gains } = yield* enterChains(intake);
  for (const { stream } of gains) streams.delete(stream);
  return [
    ...gains.map(({ name, entries }): Mended => ({ kind: "read-back", session: name, entries })),
    ...(yield* withdrawBranches(
      streams,
      [...strays.keys()].filter((branch) => !intake.tips.has(branch)),
    )),
  ];
});

/** Puts `fill`'s store in the place of the log's, and says where the old one is kept. */
type ReplaceLog<R> = (
  fill: (old: OldLog) => Effect.Effect<Array<Salvaged>, AgitError, Checking>,
) => Effect.Effect<{ readonly result: Array<Salvaged>; readonly aside: string | undefined }, AgitError, R>;

const mendLog = Effect.fnUntraced(function* <R>(
  findings: ReadonlyArray<Finding>,
  replaceLog: ReplaceLog<R>,
): Step<Array<Mended>, R> {
  const { result, aside } = yield* replaceLog((old) => salvageLog(old, findings));
  yield* distrustLedgers;
  const { byStream } = yield* readHoldings;
  // Where git could not make a stream whole either, its branch must follow the log back.
  const cut = yield* Effect.filter(yield* (yield* keptRepository).projectedStreams, (stream) =>
    Effect.map(readLedger(stream), (ledger) => ledger?.commits !== (byStream.get(stream)?.commits.join("") ?? "")),
  );
  const keepMain = Effect.gen(function* () {
    yield* followMainLocked;
    for (const stream of byStream.keys()) {
      for (const { entry } of yield* readEntries(stream, { to: 1 }))
        if (entry.inherits) yield* keepInheritedLocked(entry.inherits);
    }
  });
  if (result.some(({ stream }) => stream === "main")) yield* Effect.ignore(keepMain);
  return [
    ...result.map((salvaged): Mended => ({ kind: "salvaged", ...salvaged })),
    ...(aside === undefined ? [] : [{ kind: "log-set-aside", path: aside } as const]),
    // A repository that is too damaged for this is replaced next.
    ...(cut.length === 0 ? [] : yield* Effect.orElseSucceed(withdrawBranches(new Set(cut), []), () => [])),
  ];
});

const rebuildGit: Effect.Effect<Array<Mended>, AgitError, Checking> = Effect.gen(function* () {
  const git = yield* keptRepository;
  const path = yield* git.setAside;
  yield* catchUpLocked();
  yield* git.resetIndex;
  return [{ kind: "git-set-aside", path }];
});

export interface Repair {
  readonly before: Report;
  readonly mended: ReadonlyArray<Mended>;
  /** What is still wrong. */
  readonly after: Report;
}

/** Mending one thing can bring the next to light: a loss, then what pointed into it, then git. */
const mostRounds = 8;

const repairWith = Effect.fnUntraced(function* <R>(replaceLog: ReplaceLog<R>): Step<Repair, Cache | R> {
  const rounds = Effect.gen(function* () {
    const before = yield* checkLocked;
    const mended: Array<Mended> = [];
    const tried = new Set<string>();
    let after = before;
    for (let round = 0; round < mostRounds; round++) {
      const findings = after.findings.filter(({ invariant }) => invariant !== "forgotten");
      // A store that is only locked or out of room is not damaged.
      if (findings.some(({ invariant, mend }) => invariant === "append-only" && mend !== repairCommand)) break;
      const state = JSON.stringify(findings);
      if (findings.length === 0 || tried.has(state)) break;
      tried.add(state);
      const inLog = findings.filter(({ invariant }) => invariant !== "git" && invariant !== "main");
      const losses = inLog.filter(({ loss }) => loss);
      if (inLog.length > 0) mended.push(...(yield* mendLog(losses.length > 0 ? losses : inLog, replaceLog)));
      else mended.push(...(yield* after.gitDamaged ? rebuildGit : mendGit(findings)));
      after = yield* checkLocked;
    }
    yield* purgeProjections;
    return { before, mended, after };
  });
  return yield* (yield* Repository).locked(rounds);
});

/**
 * Rebuilds the projections from the log, and a damaged log from what is sound of it and from git. Damaged data is moved
 * aside, and none is deleted.
 */
export const repair: Effect.Effect<Repair, AgitError, Erasing | AgentServices> = Effect.gen(function* () {
  const keeper = yield* keptLog;
  yield* keeper.makePrivate;
  const replaceLog: ReplaceLog<Exclude<Checking, EventStore>> = (fill) => keeper.replace({ keepOld: true }, fill);
  const first = yield* repairWith(replaceLog);
  if (!first.after.findings.some(({ invariant }) => invariant === "forgotten")) return first;
  yield* finishForgetting;
  const second = yield* repairWith(replaceLog);
  return { before: first.before, mended: [...first.mended, ...second.mended], after: second.after };
});

/**
 * `repair` for any store, which nothing else may write to meanwhile. A damaged store is left as it is: its log is
 * rebuilt in one that `emptyStore` gives, and `store` is the one to use from then on.
 */
export const repairInto = Effect.fnUntraced(function* <R>(
  emptyStore: Effect.Effect<Store, AgitError, R>,
): Step<Repair & { readonly store: Store }, Cache | R> {
  let store = yield* EventStore;
  const inUse = { ...store };
  const replaceLog: ReplaceLog<Checking | R> = Effect.fnUntraced(function* (fill) {
    const next = yield* emptyStore;
    const result = yield* Effect.provideService(fill({ store, holdWriters: Effect.void }), EventStore, next);
    Object.assign(inUse, (store = next));
    return { result, aside: undefined };
  });
  return { ...(yield* Effect.provideService(repairWith(replaceLog), EventStore, inUse)), store };
});
