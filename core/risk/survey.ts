// The facts about merging the base. None of them takes a model.
import * as Effect from "effect/Effect";
import type { Base } from "../code/checkout.ts";
import { type AgitError, Precondition } from "../errors.ts";
import { Comparison, type Hunk, type TrialMerge } from "./port.ts";

/** Lines of HEAD's version of a file, at or near which the base changed too. */
export interface Zone {
  readonly path: string;
  readonly start: number;
  readonly end: number;
  readonly heading: string;
}

export interface Hotspot {
  readonly path: string;
  /** Out of the base's last `recentCommits`. */
  readonly commits: number;
}

export interface Survey {
  readonly ahead: number;
  readonly behind: number;
  readonly ours: ReadonlyArray<string>;
  readonly theirs: ReadonlyArray<string>;
  /** Undefined when it could not be made offline. */
  readonly trial: TrialMerge | undefined;
  readonly overlap: ReadonlyArray<string>;
  readonly zones: ReadonlyArray<Zone>;
  readonly hotspots: ReadonlyArray<Hotspot>;
  /** Paths with uncommitted changes, which the base changed too. */
  readonly uncommitted: ReadonlyArray<string>;
}

export const recentCommits = 100;
const hotFrom = 3;
const nearLines = 10;
/** Keeps the command line short. */
const mostZonedFiles = 200;
const clean: TrialMerge = { conflicts: [], messages: [] };
const together = { concurrency: "unbounded" } as const;

const zonesIn = (path: string, ours: ReadonlyArray<Hunk>, theirs: ReadonlyArray<Hunk>): Array<Zone> => {
  const zones: Array<Zone> = [];
  let next = 0;
  for (const { before, after, heading } of ours) {
    while ((theirs[next]?.before.end ?? Infinity) < before.start - nearLines) next++;
    if ((theirs[next]?.before.start ?? Infinity) > before.end + nearLines) continue;
    const last = zones.at(-1);
    if (last && after.start - last.end <= nearLines) zones[zones.length - 1] = { ...last, end: after.end };
    else zones.push({ path, ...after, heading });
  }
  return zones;
};

const findZones = Effect.fnUntraced(function* (
  fork: string,
  base: Base,
  overlap: ReadonlyArray<string>,
): Effect.fn.Return<ReadonlyArray<Zone>, AgitError, Comparison> {
  const paths = overlap.slice(0, mostZonedFiles);
  if (paths.length === 0) return [];
  const { hunks } = yield* Comparison;
  const [ours, theirs] = yield* Effect.all([hunks(fork, "HEAD", paths), hunks(fork, base.commit, paths)], together);
  return paths.flatMap((path) => zonesIn(path, ours.get(path) ?? [], theirs.get(path) ?? []));
});

const hottest = (paths: ReadonlyArray<string>, churn: ReadonlyMap<string, number>): Array<Hotspot> =>
  paths
    .map((path) => ({ path, commits: churn.get(path) ?? 0 }))
    .filter(({ commits }) => commits >= hotFrom)
    .toSorted((a, b) => b.commits - a.commits);

/** The paths that are listed, or lie in a listed folder, which ends in a slash. */
export const among = (listed: ReadonlyArray<string>, paths: ReadonlyArray<string>): ReadonlyArray<string> => {
  const [files, folders] = [new Set(listed), listed.filter((path) => path.endsWith("/"))];
  return paths.filter((path) => files.has(path) || folders.some((folder) => path.startsWith(folder)));
};

/** A `glance` stays offline, and leaves out the facts that cannot move the score. */
export const survey = Effect.fnUntraced(function* (
  base: Base,
  depth: "glance" | "full",
): Effect.fn.Return<Survey, AgitError, Comparison> {
  const comparison = yield* Comparison;
  const isGlance = depth === "glance";
  const trialMerge = yield* Effect.cached(
    isGlance
      ? Effect.orElseSucceed(comparison.trialMerge(base, true), () => undefined)
      : comparison.trialMerge(base, false),
  );
  const churn = yield* Effect.cached(comparison.churn(base, recentCommits));
  // The slowest reads start first when they are likely to be wanted. With nothing to merge, the trial ends at once.
  if (!isGlance) yield* Effect.forkChild(Effect.all([trialMerge, churn], together), { startImmediately: true });
  const { ahead, behind, fork } = yield* comparison.divergence(base);
  if (fork === undefined) {
    return yield* new Precondition({
      message: `This branch shares no commit with ${base.name}.`,
      fix: "Name another base with --base. In a shallow clone, run `git fetch --unshallow`.",
    });
  }
  const none = Effect.succeed<ReadonlyArray<string>>([]);

  const changes = Effect.gen(function* () {
    const [ours, theirs] = yield* Effect.all(
      [
        ahead === 0 || (isGlance && behind === 0) ? none : comparison.changed(fork, "HEAD"),
        behind === 0 ? none : comparison.changed(fork, base.commit),
      ],
      together,
    );
    const changedThere = new Set(theirs);
    const overlap = ours.filter((path) => changedThere.has(path));
    const watched = isGlance ? overlap : ours;
    const findHotspots =
      watched.length === 0 ? Effect.succeed([]) : Effect.map(churn, (counts) => hottest(watched, counts));
    // A partial clone may lack the files, and zones are not worth fetching them.
    const [zones, hotspots] = yield* Effect.all(
      [Effect.orElseSucceed(findZones(fork, base, overlap), () => []), findHotspots],
      together,
    );
    return { ours, theirs, overlap, zones, hotspots };
  });
  const [trial, changed, dirty] = yield* Effect.all(
    [
      ahead > 0 && behind > 0 ? trialMerge : Effect.succeed(clean),
      changes,
      behind === 0 ? none : comparison.uncommitted,
    ],
    together,
  );
  return { ahead, behind, trial, ...changed, uncommitted: among(dirty, changed.theirs) };
});
