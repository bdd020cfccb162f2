import { mkdtempSync, rmSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import * as Stream from "effect/Stream";
import { type Failure, GitError } from "../../core/errors.ts";
import { mebibyte } from "../../core/log/bytes.ts";
import type { Commit, CommitFile, Written } from "../../core/projection/repository.ts";
import { onDisk } from "../files.ts";
import { gitFailure, type GitProcess, runGit, spawnGit } from "./process.ts";

/** Above this, compressing blobs is most of the work, and is shared among several processes. */
const bulkSize = 8 * mebibyte;
/** Git takes in this much within a few milliseconds. */
const briefSize = mebibyte / 2;
const mostBlobWriters = 4;
const backlogPerWriter = 2 * mebibyte;

// One small pack and no deltas is the quickest that git can write; packing later makes it small.
const fastImport = [
  "-c",
  "pack.compression=1",
  "-c",
  "fastimport.unpackLimit=0",
  "fast-import",
  "--quiet",
  "--done",
  "--depth=0",
];

// glibc otherwise hands zlib's state back to the kernel after each object, which takes most of the time for small ones.
const env = { MALLOC_TOP_PAD_: String(4 * mebibyte) };

/** Git takes only times from 1970 on that fit its arithmetic. */
const secondsOf = (time: number): number => Math.min(Math.max(Math.floor(time / 1000) || 0, 0), 2 ** 32 - 1);

// Commits take the odd marks and blobs the even ones.
const commitMark = (position: number): string => `:${2 * position + 1}`;

/** `blobMarks` gives each file's mark, or its blob's id. */
export const commitCommand = (
  commit: Omit<Commit, "files"> & { readonly files: ReadonlyArray<Omit<CommitFile, "bytes">> },
  position: number,
  blobMarks: ReadonlyArray<string>,
): string =>
  [
    `commit refs/heads/${commit.branch}`,
    `mark ${commitMark(position)}`,
    `committer agit <agit@agit.invalid> ${secondsOf(commit.time)} +0000`,
    `data ${Buffer.byteLength(commit.message)}\n${commit.message}`,
    ...commit.parents.map(
      (parent, index) =>
        `${index === 0 ? "from" : "merge"} ${typeof parent === "string" ? parent : commitMark(parent)}`,
    ),
    // A path holds no control character, so JSON's quoting is git's.
    ...(commit.removes ?? []).map((path) => `D ${JSON.stringify(path)}`),
    ...commit.files.map(
      ({ path, executable }, index) => `M ${executable ? 100755 : 100644} ${blobMarks[index]} ${JSON.stringify(path)}`,
    ),
    `\nget-mark ${commitMark(position)}\n`,
  ].join("\n");

const blobCommand = (mark: string, bytes: Uint8Array): Array<Uint8Array> => [
  Buffer.from(`blob\nmark ${mark}\ndata ${bytes.length}\n`),
  bytes,
];

/** Where blobs go, ahead of the commits that name them. */
interface BlobSink {
  add(pieces: ReadonlyArray<Uint8Array>): Effect.Effect<void, GitError>;
  /** What the process that writes the commits needs to know the blobs' marks. */
  readonly close: Effect.Effect<{ flags: ReadonlyArray<string>; input: ReadonlyArray<Uint8Array> }, GitError>;
}

const inlineBlobs = (): BlobSink => {
  const input: Array<Uint8Array> = [];
  return {
    add: (pieces) => Effect.sync(() => void input.push(...pieces)),
    close: Effect.succeed({ flags: [], input }),
  };
};

const backlogOf = ({ child }: GitProcess): number => child.stdin.writableLength;

const drained = ({ child, finished }: GitProcess): Effect.Effect<void, GitError> =>
  Effect.callback((resume) => void child.stdin.write("", (error) => resume(error ? finished : Effect.void)));

const parallelBlobs = Effect.fnUntraced(function* (
  repository: string,
): Effect.fn.Return<BlobSink, GitError | Failure, Scope.Scope> {
  const folder = yield* Effect.acquireRelease(
    onDisk(() => mkdtempSync(join(repository, ".git", "tmp-marks-"))),
    (made) => Effect.sync(() => rmSync(made, { recursive: true, force: true })),
  );
  const count = Math.min(availableParallelism(), mostBlobWriters);
  const markFiles = Array.from({ length: count }, (_, index) => join(folder, `${index}`));
  const writers = yield* Effect.forEach(markFiles, (file) =>
    spawnGit([...fastImport, `--export-marks=${file}`], { cwd: repository, as: "own", env }),
  );
  const leastBusy = (): GitProcess => writers.reduce((best, each) => (backlogOf(each) < backlogOf(best) ? each : best));
  return {
    add: (pieces) =>
      Effect.suspend(() => {
        const { stdin } = leastBusy().child;
        stdin.cork();
        for (const piece of pieces) stdin.write(piece);
        stdin.uncork();
        return backlogOf(leastBusy()) < backlogPerWriter ? Effect.void : Effect.raceAllFirst(writers.map(drained));
      }),
    close: Effect.gen(function* () {
      for (const { child } of writers) {
        child.stdout.resume();
        child.stdin.end("done\n");
      }
      for (const { finished } of writers) yield* finished;
      return { flags: markFiles.map((file) => `--import-marks=${file}`), input: [] };
    }),
  };
});

/** Writes commits and moves their branches forward. `bytes` is about how much their files come to. */
export const importCommits = Effect.fnUntraced(function* <E, R>(
  repository: string,
  commits: Stream.Stream<Commit, E, R>,
  bytes: number,
): Effect.fn.Return<Written, E | GitError | Failure, R | Scope.Scope> {
  const sink = bytes > bulkSize ? yield* parallelBlobs(repository) : inlineBlobs();
  const commands: Array<string> = [];
  let blobs = 0;
  yield* Stream.runForEach(commits, (commit) => {
    const files = commit.files.map((file) => ({ ...file, mark: `:${2 * ++blobs}` }));
    commands.push(
      commitCommand(
        commit,
        commands.length,
        files.map(({ mark }) => mark),
      ),
    );
    return sink.add(files.flatMap((file) => blobCommand(file.mark, file.bytes)));
  });
  const { flags, input } = yield* sink.close;
  const stdin = Buffer.concat([...input, Buffer.from(`${commands.join("")}done\n`)]);
  const blocking = stdin.length < briefSize;
  const { stdout, stderr, exitCode } = yield* runGit([...fastImport, ...flags], {
    cwd: repository,
    as: "own",
    env,
    stdin,
    blocking,
    accept: [1],
  });
  const ids = stdout.toString().split("\n").slice(0, -1);
  if (exitCode === 0) return { ids };
  const branches = [...stderr.matchAll(/not updating refs\/heads\/(\S+)/gi)].map(([, branch]) => branch);
  if (branches.length === 0) return yield* gitFailure(fastImport, stderr);
  const message = `In ${repository}, ${branches.join(", ")} holds commits that are not in the log, and was left as it is.`;
  return { ids, refusal: new GitError({ message, fix: "agit doctor --repair" }) };
}, Effect.scoped);
