import * as Effect from "effect/Effect";
import { currentProject, inAgent } from "../agents/agents.ts";
import type { AgentServices } from "../agents/home.ts";
import { checkIsPoint } from "../edit/prepare.ts";
import { type AgitError, Failure, IntegrityRefusal } from "../errors.ts";
import { commitsOf } from "../projection/project.ts";
import { rootCommit } from "../projection/repository.ts";
import type { Resolving } from "../refs/current.ts";
import { agentOf, withRef } from "../refs/resolve.ts";
import { parseRef } from "../refs/syntax.ts";
import { Runtime } from "../runtime/runtime.ts";
import { lastEntry } from "../sessions/line.ts";
import { Disk } from "./disk.ts";
import { sharedGit, syncMain } from "./main.ts";
import { filesProblem, pathProblem } from "./paths.ts";
import { placesOf, within } from "./places.ts";
import { findSecrets, refuseSecrets } from "./secrets.ts";
import type { SharedFile } from "./shared-git.ts";

type Step<A, R = never> = Effect.fn.Return<A, AgitError, Resolving | Disk | R>;

export interface Placement {
  /** Relative to the project. */
  readonly place: string;
  /**
   * What is there now. `outdated` is a version that `main` holds, so replacing it loses nothing; `edited` is any other.
   * `linked-out` is reached through a link that leaves the project's files, and is never written.
   */
  readonly found: "missing" | "current" | "outdated" | "edited" | "linked-out";
  readonly file: SharedFile;
}

const unreadable = (place: string, cause: Failure): Failure =>
  new Failure({
    message: `${place} cannot be read as a file, so nothing was written: ${cause.message}`,
    fix: "Move it out of the way.",
    cause,
  });

const planAt = Effect.fnUntraced(function* (at: string | undefined): Step<Array<Placement>, AgentServices> {
  const [git, disk, { clients }] = [yield* sharedGit, yield* Disk, yield* Runtime];
  const { head } = yield* syncMain;
  const tree = at === undefined ? head : (yield* git.withoutEntries(at, at)).ours;
  const listed = (yield* git.list(tree)).filter(({ path }) => placesOf(path, clients).length > 0);
  const problem = filesProblem(listed);
  if (problem) return yield* new IntegrityRefusal({ message: `These files cannot be applied: ${problem}.` });
  const files = yield* git.load(listed);
  yield* refuseSecrets(
    yield* findSecrets(files.map(({ path, bytes }) => ({ place: path, bytes }))),
    "Take it out in `agit path`, then run `agit files commit -m TEXT`.",
  );
  const versions = new Set((yield* git.objects([head], [])).map(({ id }) => id));
  const root = yield* disk.real((yield* currentProject).root);
  // By real path, since CLAUDE.md is often a link to AGENTS.md.
  const placements = new Map<string, Placement>();
  for (const file of files) {
    for (const place of placesOf(file.path, clients)) {
      const path = yield* disk.real(`${root}/${place}`);
      if (placements.has(path)) continue;
      const inside = within(root, path);
      const safe = inside !== undefined && pathProblem(`project/${inside}`) === undefined;
      const there = safe ? yield* Effect.mapError(disk.read(path), (cause) => unreadable(place, cause)) : undefined;
      const id = there && git.blobId(there);
      const standing = id === git.blobId(file.bytes) ? "current" : id && versions.has(id) ? "outdated" : "edited";
      placements.set(path, {
        place,
        found: safe ? (id ? standing : "missing") : "linked-out",
        file: { ...file, path },
      });
    }
  }
  return [...placements.values()];
});

/** Where the shared files of `main`, or of a session, go in this project, and what is there now. It writes nothing. */
export const planApply = Effect.fnUntraced(function* (from: string = "main"): Step<Array<Placement>> {
  const ref = yield* parseRef(from);
  yield* checkIsPoint(ref);
  if (ref.branch === "main" && ref.turn === undefined) return yield* inAgent(yield* agentOf(ref), planAt(undefined));
  return yield* withRef(
    from,
    Effect.fnUntraced(function* ({ line }) {
      const head = yield* lastEntry(line);
      return yield* planAt(head ? (yield* commitsOf(line))(head) : rootCommit);
    }),
  );
});

/** The placements that lose nothing, and with `overwrite` the user's edited files too. */
export const toWrite = (plan: ReadonlyArray<Placement>, overwrite: boolean): Array<Placement> =>
  plan.filter(({ found }) => found === "missing" || found === "outdated" || (overwrite && found === "edited"));

export const applyFiles = (placements: ReadonlyArray<Placement>): Effect.Effect<void, AgitError, Disk> =>
  Disk.use((disk) => Effect.forEach(placements, ({ file }) => disk.write(file), { discard: true }));
