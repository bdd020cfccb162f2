import * as Effect from "effect/Effect";
import * as Result from "effect/Result";
import * as Stream from "effect/Stream";
import { isForgottenEntry } from "../erase/tombstones.ts";
import type { AgitError } from "../errors.ts";
import { syncMainLocked } from "../files/main.ts";
import { toText } from "../log/bytes.ts";
import { EventStore } from "../log/event-store.ts";
import { keptRepository, type RepositoryKeeper } from "../projection/keeper.ts";
import { projectedCount, readLedger, readOverall } from "../projection/ledger.ts";
import { Repository, rootCommit } from "../projection/repository.ts";
import { parentLocations } from "../projection/backlog.ts";
import { type Projecting, renderEntry } from "../projection/write.ts";
import { entryAt } from "../sessions/line.ts";
import { readSession } from "../sessions/session.ts";
import { readEntries, type StoredEntry } from "../sessions/stored-entry.ts";
import { catchUpFully } from "../share/contact.ts";
import { entryIn } from "../share/decode.ts";
import { commitOfPlace, type Holding, type Holdings, readHoldings } from "../share/holdings.ts";
import { type Objects, ownObjects } from "../share/objects.ts";
import { orNothing } from "./check-log.ts";
import { describeEntry, type Finding, inGit, repairCommand } from "./finding.ts";

export type Checking = Projecting | RepositoryKeeper | Objects;
type Step<A> = Effect.fn.Return<A, AgitError, Checking>;

/** Git remembers how long each stream was, so it shows a loss that the store cannot: one put back from a backup. */
export const lossesSeenByGit: Effect.Effect<Array<Finding>, AgitError, Checking> = Effect.gen(function* () {
  const store = yield* EventStore;
  const findings: Array<Finding> = [];
  for (const stream of yield* (yield* keptRepository).projectedStreams) {
    const [ledger, length] = [yield* readLedger(stream), (yield* orNothing(store.version(stream))) ?? 0];
    if (!ledger || length >= projectedCount(ledger)) continue;
    const name = (yield* orNothing(readSession(stream)))?.name ?? ledger.branch;
    findings.push({
      invariant: "append-only",
      where: describeEntry(name, undefined, length + 1),
      problem: `the log ends after ${length} of the ${projectedCount(ledger)} entries that git holds`,
      mend: repairCommand,
      stream,
      version: length + 1,
      loss: true,
    });
  }
  return findings;
});

interface Projected {
  readonly holding: Holding;
  readonly version: number;
  readonly commit: string;
}

const gitFault = Effect.fnUntraced(function* (
  { holding: { session }, version }: Projected,
  problem: string,
): Step<Finding> {
  const { stream, name } = session;
  const { entry } = yield* entryAt({ stream, version });
  return { ...inGit(describeEntry(name, entry, version), problem), entry: entry.id, stream, version };
});

/** Compares each commit's message, parents and files with what its entry projects to. It inflates no blob. */
const compareCommits = Effect.fnUntraced(function* (holdings: Holdings): Step<Array<Finding>> {
  const [objects, git, { masks }] = [yield* ownObjects, yield* keptRepository, yield* readOverall];
  const projected = [...holdings.byStream.values()].flatMap((holding) =>
    holding.commits.map((commit, index): Projected => ({ holding, commit, version: index + 1 })),
  );
  const faults = new Map<Holding, readonly [Projected, string]>();
  const report = (each: Projected, problem: string): void => {
    if (!faults.has(each.holding))
      faults.set(each.holding, [each, `its commit ${each.commit.slice(0, 10)} ${problem}`]);
  };
  const kinds = yield* objects.describe(projected.map(({ commit }) => commit));
  const present: Array<Projected> = [];
  for (const [index, each] of projected.entries()) {
    if (kinds[index]?.type === "commit") present.push(each);
    else report(each, "is missing");
  }
  const files: Array<{ readonly of: Projected; readonly name: string; readonly blob: string }> = [];
  let entries: ReadonlyArray<StoredEntry> = [];

  const compare = Effect.fnUntraced(function* (each: Projected, text: string): Step<void> {
    const { holding, version, commit } = each;
    const { session } = holding;
    if (entries[0]?.stream !== session.stream) entries = yield* readEntries(session.stream);
    const stored = entries[version - 1] ?? (yield* entryAt({ stream: session.stream, version }));
    const expected = yield* renderEntry(stored, session, masks);
    const split = text.indexOf("\n\n");
    const parents = Array.from(text.slice(0, split).matchAll(/^parent (\w+)/gm), ([, id]) => id);
    const wanted = parentLocations(stored, session).map((place) => commitOfPlace(holdings, place));
    if (text.slice(split + 2) !== expected.message) report(each, "describes another entry than the log does");
    if (parents.join() !== (wanted.join() || (stored.entry.inherits ?? rootCommit)))
      report(each, "has other parents than the entry");
    for (const { path, bytes } of expected.files)
      files.push({ of: each, name: `${commit}:${path}`, blob: git.blobId(bytes) });
  });

  const commits = Stream.zip(Stream.fromIterable(present), objects.contents(present.map(({ commit }) => commit)));
  yield* Stream.runForEach(commits, ([each, bytes]) => compare(each, toText(bytes)));
  const found = yield* objects.describe(files.map(({ name }) => name));
  for (const [index, { of, blob }] of files.entries())
    if (found[index]?.id !== blob) report(of, "holds other bytes than the log");
  return yield* Effect.forEach(faults.values(), (fault) => gitFault(...fault));
});

const checkTip = Effect.fnUntraced(function* (
  holdings: Holdings,
  holding: Holding,
  tip: string | undefined,
): Step<Array<Finding>> {
  const { session, commits } = holding;
  const commit = commits.at(-1);
  if (commit === undefined || tip === commit) return [];
  if ((yield* readLedger(session.stream))?.branch !== session.name) return [];
  const what = tip && holdings.places.has(tip) ? "another entry's commit" : "which is not in the log";
  const problem =
    tip === undefined ? "its branch is missing from git" : `its branch was moved to ${tip.slice(0, 10)}, ${what}`;
  return [yield* gitFault({ holding, commit, version: commits.length }, problem)];
});

/** The branches that no session has, and that end in an entry that the log has never had. Others are the user's own. */
export const strayBranches = Effect.fnUntraced(function* (holdings: Holdings): Step<Map<string, string>> {
  const objects = yield* ownObjects;
  const strays = new Map<string, string>();
  const unknown = [...(yield* objects.branches)].filter(
    ([branch, tip]) => branch !== "main" && !holdings.byName.has(branch) && !holdings.places.has(tip),
  );
  const entries = yield* Stream.runCollect(
    Stream.map(objects.contents(unknown.map(([, tip]) => tip)), (bytes) =>
      Result.getOrUndefined(entryIn(toText(bytes))),
    ),
  );
  for (const [index, [branch, tip]] of unknown.entries()) {
    const entry = entries[index];
    if (entry && !(yield* isForgottenEntry(entry.id))) strays.set(branch, tip);
  }
  return strays;
});

export const turnOnMain: Effect.Effect<string | undefined, AgitError, Repository> = Effect.gen(function* () {
  const repository = yield* Repository;
  const tip = yield* repository.mainTip;
  return tip && (yield* (yield* repository.shared).findEntryCommit(tip, rootCommit));
});

const checkMain: Effect.Effect<Array<Finding>, AgitError, Checking> = Effect.gen(function* () {
  const on = { invariant: "main", where: "main" } as const;
  const turn = yield* turnOnMain;
  if (turn) return [{ ...on, problem: `it holds ${turn.slice(0, 10)}, a session's commit`, mend: repairCommand }];
  return yield* Effect.catchTag(
    Effect.as(syncMainLocked, []),
    ["Precondition", "IntegrityRefusal"],
    ({ message, fix }) => Effect.succeed([{ ...on, problem: message, mend: fix ?? repairCommand }]),
  );
});

/**
 * Checks git against a sound log. Lag is no fault, so git catches up first; a branch that cannot is found below.
 * The caller holds the repository's lock.
 */
export const checkGit: Effect.Effect<Array<Finding>, AgitError, Checking> = Effect.gen(function* () {
  const caughtUp = yield* Effect.result(catchUpFully);
  const holdings = yield* readHoldings;
  const branches = yield* (yield* ownObjects).branches;
  const findings = yield* checkMain;
  for (const holding of holdings.byStream.values()) {
    findings.push(...(yield* checkTip(holdings, holding, branches.get(holding.session.name))));
  }
  findings.push(...(yield* compareCommits(holdings)));
  for (const branch of (yield* strayBranches(holdings)).keys()) {
    findings.push(inGit(branch, "git has this session, and the log does not"));
  }
  if (findings.length > 0 || Result.isSuccess(caughtUp)) return findings;
  const { message, fix } = caughtUp.failure;
  return [inGit((yield* Repository).path, `it cannot catch up with the log: ${message}`, fix)];
});
