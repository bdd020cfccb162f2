import { execFile } from "node:child_process";
import { closeSync, constants, lstatSync, openSync, readFileSync, readlinkSync, type Stats } from "node:fs";
import * as Effect from "effect/Effect";
import type { GitError } from "../../core/errors.ts";
import { foldersOf } from "../../core/snapshots/paths.ts";
import type { CodeReader, Content, Sighting, Status } from "../../core/snapshots/ports.ts";
import type { SkipReason } from "../../core/snapshots/snapshot.ts";
import { onDisk } from "../files.ts";
import { gitFailure, withoutInheritedRepository } from "../git/process.ts";
import { fieldsOf, within } from "./paths.ts";

// What is ignored is noted too: after a change to .gitignore it would look like a file that a turn added.
const statusArgs = [
  "status",
  "--porcelain=v2",
  "--branch",
  "--no-ahead-behind",
  "--no-renames",
  "--untracked-files=all",
  "--ignored=matching",
  // With `all`, git would also hide a file that took a submodule's place.
  "--ignore-submodules=dirty",
  "-z",
];

/** Clients end a hook after a minute. */
const patience = 30_000;

/** Where a row has HEAD's mode and id, and its path. A blob's mode begins with 10 or 12. */
const columns = { changed: { mode: 2, id: 5, path: 7 }, unmerged: { mode: 3, id: 7, path: 9 } };

const depthOf = (path: string): number => path.split("/").length;

const parseStatus = (output: Buffer): Status => {
  const paths = new Map<string, string | undefined>();
  const untracked: Array<string> = [];
  const skipped: Array<[string, SkipReason]> = [];
  let head: string | undefined;
  for (const field of fieldsOf(output)) {
    const [kind, rest] = [field[0], field.slice(2)];
    if (kind === "#") head ??= /^branch\.oid ([0-9a-f]+)$/.exec(rest)?.[1];
    else if (kind === "!") skipped.push([rest, "ignored"]);
    else if (kind === "?" && rest.endsWith("/")) skipped.push([rest, "repository"]);
    else if (kind === "?") untracked.push(rest);
    else {
      const words = rest.split(" ");
      const { mode, id, path } = kind === "u" ? columns.unmerged : columns.changed;
      paths.set(words.slice(path).join(" "), /^1[02]/.test(words[mode] ?? "") ? words[id] : undefined);
    }
  }
  // A file that has left the index is listed as deleted, also when it is still there and now ignored.
  const unseen = new Set(skipped.map(([path]) => path));
  for (const path of paths.keys()) {
    if (unseen.has(path) || foldersOf(path).some((folder) => unseen.has(`${folder}/`))) paths.delete(path);
  }
  // If a cap is reached, it is the deepest that are left out.
  for (const path of untracked.toSorted((a, b) => depthOf(a) - depthOf(b))) paths.set(path, paths.get(path));
  return { head, paths, skipped };
};

/** Not through dugite, which needs two more processes to find the user's configuration. */
const status = (cwd: string): Effect.Effect<Effect.Effect<Status, GitError>> =>
  Effect.sync(() => {
    const env = { ...process.env, ...withoutInheritedRepository, GIT_OPTIONAL_LOCKS: "0" };
    const options = { cwd, env, encoding: "buffer", maxBuffer: Infinity, timeout: patience } as const;
    const answer = new Promise<Effect.Effect<Status, GitError>>((resolve) => {
      execFile("git", statusArgs, options, (error, stdout, stderr) =>
        resolve(
          error
            ? Effect.fail(gitFailure(statusArgs, error.killed ? "it took too long" : `${stderr}` || error.message))
            : Effect.sync(() => parseStatus(stdout)),
        ),
      );
    });
    return Effect.flatten(Effect.promise(() => answer));
  });

const statOf = (root: string, path: string): Stats | undefined =>
  lstatSync(within(root, path), { throwIfNoEntry: false });

const contentOf = (file: Buffer, stats: Stats): Content => {
  if (stats.isSymbolicLink()) return { bytes: readlinkSync(file, "buffer") };
  const descriptor = openSync(file, constants.O_RDONLY | constants.O_NOFOLLOW);
  try {
    return { bytes: readFileSync(descriptor), mode: stats.mode & 0o777 };
  } finally {
    closeSync(descriptor);
  }
};

/** Within one tick of the file system's clock, a second write would leave the same times. */
const stampOf = ({ ctimeMs, mtimeMs, size, ino, mode }: Stats): string | undefined =>
  Date.now() - ctimeMs > (ctimeMs % 1000 === 0 ? 2000 : 20) ? [ctimeMs, mtimeMs, size, ino, mode].join() : undefined;

/** Throws what the file system does. */
export const sight = (root: string, path: string): Sighting => {
  for (const folder of foldersOf(path)) {
    const stats = statOf(root, folder);
    if (!stats) return { kind: "absent" };
    if (!stats.isDirectory()) return { kind: "behind", obstacle: folder };
    if (statOf(root, `${folder}/.git`)) return { kind: "repository" };
  }
  const stats = statOf(root, path);
  if (!stats) return { kind: "absent" };
  if (stats.isDirectory()) return { kind: statOf(root, `${path}/.git`) ? "repository" : "folder" };
  if (!stats.isFile() && !stats.isSymbolicLink()) return { kind: "unreadable" };
  const read = onDisk(() => contentOf(within(root, path), stats));
  return {
    kind: "file",
    size: stats.size,
    inode: stats.ino,
    changedAt: Math.floor(stats.ctimeMs),
    stamp: stampOf(stats),
    read,
  };
};

export const codeReader: CodeReader["Service"] = {
  status,
  look: (root, path) => {
    try {
      return sight(root, path);
    } catch {
      return { kind: "unreadable" };
    }
  },
};
