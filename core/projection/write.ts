import * as Effect from "effect/Effect";
import * as Stream from "effect/Stream";
import type { AgitError, GitError } from "../errors.ts";
import { restoreInherited } from "../files/main.ts";
import type { Digest } from "../log/digest.ts";
import { EventStore } from "../log/event-store.ts";
import { maskingAt, maskVersion } from "../secrets/masks.ts";
import type { Secrets } from "../secrets/secrets.ts";
import type { Session } from "../sessions/session.ts";
import { type Location, readParts, type StoredEntry } from "../sessions/stored-entry.ts";
import { type Backlog, branchOf, emptyBacklog, planUpTo } from "./backlog.ts";
import { commitOf } from "./commit.ts";
import { cutLedger, type Ledger, projectedCount, tipOf, writeLedger } from "./ledger.ts";
import { type Commit, Repository } from "./repository.ts";

export type Projecting = EventStore | Repository | Secrets | Digest;
type Step<A> = Effect.fn.Return<A, AgitError, Projecting>;

/** The masks that a push fixed for an entry, if it has been pushed. */
export const publishedWith = (session: Session, version: number): number | undefined =>
  session.published?.find((published) => published.version >= version)?.masks;

/** An entry's commit but for its place, as the mask stream at version `masks` has it unless it is frozen. */
export const renderEntry = Effect.fnUntraced(function* (
  stored: StoredEntry,
  session: Session,
  masks: number,
): Step<Pick<Commit, "time" | "message" | "files" | "removes">> {
  const masking = stored.fetched ? undefined : yield* maskingAt(publishedWith(session, stored.version) ?? masks);
  return commitOf(stored.entry, yield* readParts(stored), masking);
});

/** Takes branches out of git. Each stream maps to its ledger, and to what stays of that; the rest is written again. */
export const withdraw = Effect.fnUntraced(function* (
  ledgers: ReadonlyMap<string, [Ledger, Ledger | undefined]>,
): Step<void> {
  if (ledgers.size === 0) return;
  const tips = [...ledgers.values()].map(([ledger]) => [ledger.branch, tipOf(ledger) ?? ""] as const);
  yield* (yield* Repository).removeBranches(new Map(tips));
  for (const [stream, [, kept]] of ledgers) yield* writeLedger(stream, kept);
});

/** A renamed session's last commit is written again, which puts the branch under its new name. */
export const withdrawRenamed = Effect.fnUntraced(function* (
  streams: ReadonlyArray<string>,
  backlog: Backlog = emptyBacklog(),
): Step<void> {
  const renamed = new Map<string, [Ledger, Ledger]>();
  for (const stream of streams) {
    // A session that the log has lost keeps its branch, from which a repair brings it back.
    const branch = yield* branchOf(backlog, stream);
    if (!branch?.ledger || branch.ledger.branch === branch.session.name) continue;
    const { ledger, session } = branch;
    branch.ledger = { ...cutLedger(ledger, Math.max(0, projectedCount(ledger) - 1)), branch: session.name };
    renamed.set(stream, [ledger, branch.ledger]);
  }
  yield* withdraw(renamed);
});

/** Empties the backlog into git. Returns git's refusal to move a branch, which stops none of the others. */
const writeBacklog = Effect.fnUntraced(function* (
  backlog: Backlog,
  onEntry: () => Effect.Effect<void>,
): Step<GitError | undefined> {
  const { planned, branches } = backlog;
  if (planned.length === 0) return undefined;
  yield* restoreInherited(planned.flatMap(({ stored }) => stored.entry.inherits ?? []));
  // Read after the entries, so that it covers every secret found in them.
  const masks = yield* maskVersion;
  const render = Effect.fnUntraced(function* ({ stored, session, parents }: Backlog["planned"][number]): Step<Commit> {
    yield* onEntry();
    return { ...(yield* renderEntry(stored, session, masks)), branch: session.name, parents };
  });
  const bytes = planned.flatMap(({ stored }) => stored.stored).reduce((sum, { size }) => sum + size, 0);
  const { ids, refusal } = yield* (yield* Repository).write(
    Stream.mapEffect(Stream.fromIterable(planned, { chunkSize: 1 }), render),
    bytes,
  );
  backlog.planned = [];
  for (const [stream, branch] of branches) {
    const { session, ledger, positions } = branch;
    if (positions.length === 0) continue;
    branch.positions = [];
    branch.ledger = {
      branch: session.name,
      masks: ledger && projectedCount(ledger) > 0 ? ledger.masks : masks,
      commits: (ledger?.commits ?? "") + positions.map((position) => ids[position]).join(""),
    };
    yield* writeLedger(stream, branch.ledger);
  }
  return refusal;
});

/** A write holds its entries' headers in memory, so a longer backlog takes several. */
const entriesPerWrite = 5000;

/** Writes what these streams have gained, and whatever it rests on. The caller holds the repository's lock. */
export const writeStreams = Effect.fnUntraced(function* (
  streams: ReadonlyArray<string>,
  onProgress: (done: number, total: number) => Effect.Effect<void> = () => Effect.void,
): Step<void> {
  const store = yield* EventStore;
  const backlog = emptyBacklog();
  yield* withdrawRenamed(streams, backlog);
  const goals: Array<Location> = [];
  let [done, total] = [0, 0];
  for (const [stream, { ledger }] of backlog.branches) {
    const version = yield* store.version(stream);
    total += Math.max(0, version - projectedCount(ledger));
    for (let reached = projectedCount(ledger); reached < version; reached += entriesPerWrite) {
      goals.push({ stream, version: Math.min(version, reached + entriesPerWrite) });
    }
  }
  let refusal: GitError | undefined;
  for (const goal of goals) {
    yield* planUpTo(backlog, goal);
    if (backlog.planned.length < entriesPerWrite && goal !== goals.at(-1)) continue;
    refusal = (yield* writeBacklog(backlog, () => onProgress(done++, total))) ?? refusal;
  }
  if (refusal) return yield* refusal;
});
