import * as Effect from "effect/Effect";
import { currentProject } from "../agents/agents.ts";
import { type AgentServices, type Home, Whereabouts } from "../agents/home.ts";
import { listed } from "../edit/operands.ts";
import { type AgitError, InvalidInput, NotFound, Precondition } from "../errors.ts";
import { toBytes } from "../log/bytes.ts";
import { Repository } from "../projection/repository.ts";
import { Runtime } from "../runtime/runtime.ts";
import type { Secrets } from "../secrets/secrets.ts";
import { Disk } from "./disk.ts";
import { checkTree, followMainLocked, sharedGit, syncMainLocked } from "./main.ts";
import { type FileFacts, filesProblem, holdsConflictMarkers, mostFiles } from "./paths.ts";
import { sharedPathOf, within } from "./places.ts";
import { fileNames, findSecrets, refuseSecrets } from "./secrets.ts";
import type { SharedFile } from "./shared-git.ts";

type Step<A, R = never> = Effect.fn.Return<A, AgitError, AgentServices | Secrets | Disk | R>;

export interface FilesCommit {
  /** The head of `main`, which is the old one when no path changed. */
  readonly commit: string;
  readonly paths: ReadonlyArray<string>;
}

/** A file on disk, and the path that it is to have on `main`. */
interface Found extends FileFacts {
  readonly origin: string;
}

/** Reads files that may go on `main` with this message, before git has seen any of it. */
const admit = Effect.fnUntraced(function* (found: ReadonlyArray<Found>, message: string): Step<Array<SharedFile>> {
  const problem =
    filesProblem(found) ?? (/^Agit-Format: /m.test(message) ? "the message would pass for a turn's" : undefined);
  if (problem) return yield* new InvalidInput({ message: `main cannot take this: ${problem}.` });
  const disk = yield* Disk;
  const files = yield* Effect.forEach(found, ({ origin, path, kind }) =>
    Effect.map(disk.read(origin), (bytes = new Uint8Array()) => ({ path, bytes, executable: kind === "executable" })),
  );
  const contents = [
    ...files.map(({ path, bytes }) => ({ place: path, bytes })),
    fileNames(files.map(({ path }) => path)),
    { place: "the message", bytes: toBytes(message) },
  ];
  yield* refuseSecrets(yield* findSecrets(contents), "Take it out, and run the command again.");
  return files;
});

const findNamed = Effect.fnUntraced(function* (named: string): Step<Array<Found>, Home | Whereabouts | Runtime> {
  const [disk, { clients }] = [yield* Disk, yield* Runtime];
  const root = yield* disk.real((yield* currentProject).root);
  const path = disk.absolute((yield* Whereabouts).folder, named);
  const real = yield* disk.real(path);
  // Outside the project, a folder further up that happens to be called `memory` means nothing.
  const baseOf = (each: string): string =>
    within(root, each) ?? /^.*\/((?:memory|skills)(?:\/.*)?)$/s.exec(each)?.[1] ?? each;
  const isShared = (each: string): boolean =>
    (sharedPathOf(baseOf(each), clients) ?? sharedPathOf(`${baseOf(each)}/x`, clients)) !== undefined;
  if (!isShared(path)) {
    return yield* new InvalidInput({
      message: `${named} is not AGENTS.md, and is in no folder called memory or skills.`,
      fix: "agit files add AGENTS.md memory skills",
    });
  }
  // A project that came from someone else may hold a link to anything, its own .env included.
  if (!isShared(real) || (within(root, path) !== undefined && within(root, real) === undefined)) {
    return yield* new InvalidInput({
      message: `${named} is a link to ${real}, which is none of this project's shared files.`,
      fix: isShared(real) ? `agit files add ${real}` : "To share what it holds, put a copy in the link's place.",
    });
  }
  const files = yield* disk.walk(real, mostFiles);
  if (files.length === 0) return yield* new NotFound({ message: `There is no file at ${named}.` });
  return files.flatMap((file) => {
    const shared = sharedPathOf(baseOf(path) + file.path.slice(real.length), clients);
    return shared === undefined ? [] : [{ ...file, path: shared, origin: file.path }];
  });
});

const editsInTheWay = (detail: string): Precondition =>
  new Precondition({
    message: `The agent's checkout has edits that this would overwrite, so main was left as it is.\n${detail}`,
    fix: "Record them with `agit files commit -m TEXT`, or undo them in `agit path`.",
  });

/** Commits the user's AGENTS.md, `memory/` and `skills/` to `main`, wherever their client keeps them. */
export const addFiles = Effect.fnUntraced(function* (
  named: ReadonlyArray<string>,
  message?: string,
): Step<FilesCommit, Home | Whereabouts | Runtime> {
  const git = yield* sharedGit;
  const files = new Map<string, SharedFile>();
  for (const file of yield* admit((yield* Effect.forEach(named, findNamed)).flat(), message ?? "")) {
    if (git.blobId(files.get(file.path)?.bytes ?? file.bytes) !== git.blobId(file.bytes)) {
      return yield* new InvalidInput({
        message: `Two different files would both be ${file.path}.`,
        fix: "Name one of them.",
      });
    }
    files.set(file.path, file);
  }
  const commit = Effect.gen(function* (): Step<FilesCommit> {
    const { head, blocked } = yield* syncMainLocked;
    if (blocked) return yield* editsInTheWay(blocked);
    const held = new Map(
      (yield* git.list(head)).map(({ path, kind, blob }) => [path, `${kind === "executable"} ${blob}`]),
    );
    const changed = [...files.values()].filter(
      ({ path, executable, bytes }) => held.get(path) !== `${executable} ${git.blobId(bytes)}`,
    );
    const paths = changed.map(({ path }) => path);
    if (paths.length === 0) return { commit: head, paths };
    const subject = message?.trim() || `Add ${listed(paths)}`;
    const next = yield* git.commit(yield* git.treeWith(head, changed), [head], subject);
    yield* checkTree(next);
    const refused = yield* git.advance(next);
    if (refused) return yield* editsInTheWay(refused);
    return { commit: (yield* syncMainLocked).head, paths };
  });
  return yield* (yield* Repository).locked(commit);
});

/** Commits all that was edited in the agent's checkout, which also ends a merge of `main` made there by hand. */
export const commitFiles = Effect.fnUntraced(function* (message: string): Step<FilesCommit> {
  if (message.trim() === "") return yield* new InvalidInput({ message: "The message is empty." });
  const [repository, git, disk] = [yield* Repository, yield* sharedGit, yield* Disk];
  const commit = Effect.gen(function* (): Step<FilesCommit> {
    // What main could not take may be the very thing that this commit mends.
    yield* followMainLocked;
    const paths = yield* git.edits;
    const found: Array<Found> = [];
    for (const path of paths) {
      // Git names a folder only when it is a repository of its own.
      const origin = disk.absolute(repository.path, path);
      if (path.endsWith("/")) found.push({ path: path.slice(0, -1), origin, kind: "submodule", size: 0 });
      else
        for (const file of yield* disk.walk(origin, 0)) if (file.path === origin) found.push({ ...file, path, origin });
    }
    const files = yield* admit(found, message);
    const unmerged = new Set(yield* git.unmerged);
    const marked = files.find(({ path, bytes }) => unmerged.has(path) && holdsConflictMarkers(bytes));
    if (marked) {
      return yield* new Precondition({
        message: `${marked.path} still has conflict markers.`,
        fix: `Edit it in ${repository.path}.`,
      });
    }
    yield* git.commitEdits(message);
    return { commit: (yield* syncMainLocked).head, paths };
  });
  return yield* repository.locked(commit);
});
