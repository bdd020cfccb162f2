import { existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import * as Stream from "effect/Stream";
import { Failure, type GitError } from "../../core/errors.ts";
import { type Commit, Repository } from "../../core/projection/repository.ts";
import { clutter } from "../disk.ts";
import { draftName, keepNote, listIfThere, onDisk, readIfThere, replaceFile } from "../files.ts";
import { withLock, withLockIfFree } from "../lock.ts";
import { importCommits } from "./fast-import.ts";
import { type GitOptions, type GitOutput, runGit } from "./process.ts";

const mostPacks = 40;
const mostLooseObjects = 2048;
/** Each is a file, which every push and pull would open. */
const mostLooseBranches = 500;

export const root: Commit = { branch: "main", parents: [], time: 0, message: "Start an agent\n", files: [] };

export const notesOf = (path: string): string => join(path, ".git", "agit");

/** Other tools use the same folders, and their repositories are not ours to touch. */
export const isForeignRepository = (path: string): boolean =>
  listIfThere(path).length > 0 && !existsSync(notesOf(path));

const create = Effect.fnUntraced(function* (path: string): Effect.fn.Return<void, GitError | Failure> {
  if (existsSync(notesOf(path))) return;
  if (isForeignRepository(path)) {
    return yield* new Failure({ message: `${path} was not made by this agit.`, fix: "Move it out of the way." });
  }
  const draft = `${path}~new`;
  yield* onDisk(() => {
    rmSync(draft, { recursive: true, force: true });
    mkdirSync(notesOf(draft), { recursive: true, mode: 0o700 });
    replaceFile(join(draft, ".git", "info", "exclude"), `${[...clutter].join("\n")}\n`);
  });
  const options = ["--quiet", "--template=", "--initial-branch=main", "--object-format=sha1"];
  yield* runGit(["init", ...options], { cwd: draft, as: "own", env: { GIT_DEFAULT_REF_FORMAT: "files" } });
  yield* importCommits(draft, Stream.make(root), 0);
  yield* onDisk(() => renameSync(draft, path));
});

const clear = (folder: string, names: RegExp): Effect.Effect<void, Failure> =>
  onDisk(() => {
    for (const name of listIfThere(folder))
      if (names.test(name)) rmSync(join(folder, name), { recursive: true, force: true });
  });

const makeRepository = (path: string, lock: string): Repository["Service"] => {
  const gitDirectory = join(path, ".git");
  const git = (args: ReadonlyArray<string>, options?: Partial<GitOptions>): Effect.Effect<GitOutput, GitError> =>
    runGit(args, { cwd: path, as: "own", ...options });

  // Only the holder of our lock writes these, so a lock file of git's there was left by a process that died.
  const clearStaleLock = (name: string): void => {
    const file = join(gitDirectory, `${name}.lock`);
    if (existsSync(file)) rmSync(file, { force: true });
  };

  const packRefs = Effect.andThen(
    onDisk(() => clearStaleLock("packed-refs")),
    git(["pack-refs", "--all"]),
  );

  const packs = join(gitDirectory, "objects", "pack");

  const needsPacking = Effect.sync(
    () =>
      listIfThere(packs).filter((name) => name.endsWith(".pack")).length > mostPacks ||
      listIfThere(join(gitDirectory, "objects", "17")).length > mostLooseObjects / 256,
  );

  // A git that died leaves a `.keep`, with which that pack can be neither written again nor pruned, or a
  // `packed-refs.new`, with which no branch can be deleted.
  const ready = Effect.all([create(path), clear(packs, /\.keep$/), clear(gitDirectory, /^packed-refs\.new$/)]);

  const clearLeftovers = Effect.all([
    clear(packs, /^\.?tmp[_-]/),
    clear(gitDirectory, /^(?:fast_import_crash_|tmp-marks-)/),
    clear(notesOf(path), draftName),
    clear(join(notesOf(path), "session"), draftName),
  ]);

  // Geometric packing leaves the large packs alone, so its cost follows what is new. If it fails, nothing is lost.
  const keepPacked = Effect.ignore(
    Effect.when(Effect.all([clearLeftovers, git(["repack", "-d", "-q", "--geometric=2"]), packRefs]), needsPacking),
  );

  return {
    path,
    locked: (work) => withLock(lock, Effect.andThen(ready, Effect.tap(work, keepPacked)), 30 * 60_000),
    lockedIfFree: (work) => withLockIfFree(lock, Effect.andThen(ready, work)),
    write: (commits, bytes) => {
      const branches = new Set<string>();
      const unlock = ({ branch }: Commit): Effect.Effect<void, Failure> =>
        branches.size === branches.add(branch).size
          ? Effect.void
          : onDisk(() => clearStaleLock(`refs/heads/${branch}`));
      const written = importCommits(path, Stream.tap(commits, unlock), bytes);
      return Effect.tap(written, () => (branches.size > mostLooseBranches ? Effect.ignore(packRefs) : Effect.void));
    },
    removeBranches: Effect.fnUntraced(function* (tips) {
      const listed = yield* git(["for-each-ref", "--format=%(refname) %(objectname)", "refs/heads"]);
      const present = new Set(listed.stdout.toString().split("\n"));
      const doomed = [...tips].filter(([branch, tip]) => present.has(`refs/heads/${branch} ${tip}`));
      yield* onDisk(() => ["packed-refs", ...doomed.map(([branch]) => `refs/heads/${branch}`)].forEach(clearStaleLock));
      const stdin = doomed.map(([branch, tip]) => `delete refs/heads/${branch} ${tip}\n`).join("");
      yield* git(["update-ref", "--stdin"], { stdin });
    }),
    prune: Effect.gen(function* () {
      yield* clearLeftovers;
      // `git reflog expire` locks every branch in turn, and if it is killed, its lock stops the next.
      yield* clear(gitDirectory, /^logs$/);
      yield* git(["repack", "-a", "-d", "-q", "--window=0"]);
      yield* git(["prune", "--expire=now"]);
    }),
    needsPacking,
    readFile: (commit, file) =>
      Effect.map(git(["cat-file", "blob", `${commit}:${file}`], { accept: [128] }), ({ stdout, exitCode }) =>
        exitCode === 0 ? stdout : undefined,
      ),
    history: (branch) =>
      Effect.map(git(["log", "--first-parent", "--format=%H %ct %s", `refs/heads/${branch}`, "--"]), ({ stdout }) =>
        Array.from(stdout.toString().matchAll(/^(\w+) (\d+) ([^\n]*)/gm), ([, id = "", seconds, subject = ""]) => ({
          id,
          time: Number(seconds) * 1000,
          subject,
        })),
      ),
    mainTip: onDisk(
      () =>
        /^\w{40}/.exec(readIfThere(join(gitDirectory, "refs", "heads", "main")) ?? "")?.[0] ??
        /^(\w{40}) refs\/heads\/main$/m.exec(readIfThere(join(gitDirectory, "packed-refs")) ?? "")?.[1],
    ),
    shared: Effect.promise(async () => (await import("./shared-git.ts")).makeSharedGit(path)),
    readNote: (name) => onDisk(() => readIfThere(join(notesOf(path), name))),
    writeNote: (name, content) => onDisk(() => keepNote(join(notesOf(path), name), content)),
  };
};

/** The repository at `path`, guarded by the lock at `lock`, which lies outside it. */
export const layerRepository = (path: string, lock: string): Layer.Layer<Repository> =>
  Layer.sync(Repository, () => makeRepository(path, lock));
