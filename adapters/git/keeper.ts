import { createHash } from "node:crypto";
import { createReadStream, existsSync, mkdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import * as Stream from "effect/Stream";
import type { GitError } from "../../core/errors.ts";
import { mebibyte } from "../../core/log/bytes.ts";
import { type KeptRepository, RepositoryKeeper } from "../../core/projection/keeper.ts";
import { listIfThere, onDisk } from "../files.ts";
import { bytesOf, reading } from "../stores/filesystem/files.ts";
import { importCommits } from "./fast-import.ts";
import { type GitOptions, gitText } from "./process.ts";
import { notesOf, root } from "./repository.ts";

/** Where in `.git` a push lists its branches. */
export const outgoingFolder = "outgoing";

const main = "refs/heads/main";
const mostLooseRefs = 100;
const checksumLength = 20;

/** A pack and its index each end in the SHA-1 of all before. That finds any altered byte without inflating one. */
const matchesItsChecksum = async (path: string): Promise<boolean> => {
  const end = statSync(path).size - checksumLength;
  if (end <= 0) return false;
  const hash = createHash("sha1");
  for await (const chunk of createReadStream(path, { end: end - 1, highWaterMark: mebibyte })) hash.update(chunk);
  return hash.digest().equals(reading(path, (file) => bytesOf(file, end, file.size)));
};

const keptAt = (path: string): KeptRepository => {
  const gitDirectory = join(path, ".git");
  const [packs, aside] = [join(gitDirectory, "objects", "pack"), join(gitDirectory, "damaged")];
  // Named outright, since git would take a broken repository for none and look in the folders above.
  const git = (args: ReadonlyArray<string>, options?: Partial<GitOptions>): Effect.Effect<string, GitError> =>
    gitText(["-c", "core.hooksPath=/dev/null", "-c", "core.symlinks=false", ...args], {
      cwd: path,
      as: "own",
      env: { GIT_DIR: gitDirectory, GIT_WORK_TREE: path },
      ...options,
    });

  return {
    refs: Effect.map(
      git(["for-each-ref", "--format=%(refname) %(objectname) %(*objectname)"]),
      (text) =>
        new Map(
          Array.from(text.matchAll(/^(\S+) (\w+) ?(\w*)/gm), ([, ref = "", id = "", peeled]) => [ref, peeled || id]),
        ),
    ),
    moveRefs: Effect.fnUntraced(function* (moves) {
      const head = yield* git(["symbolic-ref", "--quiet", "HEAD"], { accept: [1] });
      const mainTo = moves.get(main);
      if (head === main && mainTo) yield* git(["reset", "--quiet", "--keep", mainTo]);
      else if (head === "" || moves.has(head)) yield* git(["switch", "--quiet", "main"]);
      const stdin = Array.from(moves, ([ref, to]) => (to ? `update ${ref} ${to}\n` : `delete ${ref}\n`)).join("");
      yield* onDisk(() => {
        // These name branches and commits too. A lock of git's is stale, as the caller holds ours.
        const stale = [
          "FETCH_HEAD",
          "ORIG_HEAD",
          "COMMIT_EDITMSG",
          outgoingFolder,
          ...["packed-refs", ...moves.keys()].map((ref) => `${ref}.lock`),
        ];
        for (const file of stale.map((name) => join(gitDirectory, name))) {
          if (existsSync(file)) rmSync(file, { recursive: true });
        }
      });
      yield* git(["update-ref", "--no-deref", "--stdin"], { stdin });
      // Each is a file of its own now, which every later listing would open.
      if (moves.size > mostLooseRefs) yield* git(["pack-refs", "--all"]);
    }),
    blobId: (bytes) => createHash("sha1").update(`blob ${bytes.length}\0`).update(bytes).digest("hex"),
    damage: Effect.gen(function* () {
      for (const name of yield* onDisk(() => listIfThere(packs))) {
        if (!/^pack-.*\.(?:pack|idx)$/.test(name)) continue;
        if (!(yield* Effect.promise(() => matchesItsChecksum(join(packs, name)).catch(() => false))))
          return `${name} was altered`;
      }
      const checks = [
        git(["fsck", "--no-full", "--no-dangling", "--no-reflogs", "--no-progress"]),
        git(["rev-list", "--objects", "--all", "--quiet"]),
      ];
      return yield* Effect.match(Effect.all(checks, { concurrency: 2 }), {
        onSuccess: () => undefined,
        onFailure: ({ message }) => message.split("\n")[0],
      });
    }),
    projectedStreams: onDisk(() =>
      listIfThere(join(notesOf(path), "session")).flatMap((name) => (name.includes(".") ? [] : [`session/${name}`])),
    ),
    setAside: Effect.gen(function* () {
      const folder = join(aside, String(Date.now()));
      yield* onDisk(() => {
        mkdirSync(join(folder, "agit"), { recursive: true, mode: 0o700 });
        // The ledgers go first, so that a crash leaves none that names a missing commit.
        for (const name of [
          "agit/overall",
          "agit/session",
          "index",
          "logs",
          "packed-refs",
          "HEAD",
          "refs",
          "objects",
        ]) {
          if (existsSync(join(gitDirectory, name))) renameSync(join(gitDirectory, name), join(folder, name));
        }
        for (const name of ["objects/pack", "refs/heads"]) mkdirSync(join(gitDirectory, name), { recursive: true });
        writeFileSync(join(gitDirectory, "HEAD"), `ref: ${main}\n`);
      });
      yield* importCommits(path, Stream.make(root), 0);
      // The projection makes it again, where the checkout last was.
      yield* git(["update-ref", "-d", main]);
      return folder;
    }),
    resetIndex: Effect.asVoid(git(["read-tree", "--reset", main])),
    eraseSetAside: (stream) =>
      onDisk(() => {
        for (const folder of listIfThere(aside).map((name) => join(aside, name))) {
          if (existsSync(join(folder, "agit", stream))) rmSync(folder, { recursive: true, force: true });
        }
      }),
  };
};

export const layerRepositoryKeeper: Layer.Layer<RepositoryKeeper> = Layer.succeed(RepositoryKeeper, { at: keptAt });
