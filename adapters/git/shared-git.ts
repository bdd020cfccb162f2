import { createHash } from "node:crypto";
import { rmSync } from "node:fs";
import { join } from "node:path";
import * as Effect from "effect/Effect";
import * as Stream from "effect/Stream";
import { GitError, IntegrityRefusal } from "../../core/errors.ts";
import { entryFolders, mostFiles } from "../../core/files/paths.ts";
import type { SharedGit, TreeFile } from "../../core/files/shared-git.ts";
import { onDisk } from "../files.ts";
import { objectsAt } from "../share/objects.ts";
import { type GitOptions, type GitOutput, runGit, spawnGit } from "./process.ts";

const main = "refs/heads/main";

/** Whatever a tree holds, checking it out makes no link, runs nothing and leaves `.git` alone. */
const guarded = [
  "core.symlinks=false",
  "core.protectHFS=true",
  "core.protectNTFS=true",
  "core.hooksPath=/dev/null",
  "submodule.recurse=false",
  "merge.autoStash=false",
  "maintenance.auto=false",
].flatMap((setting) => ["-c", setting]);

const kinds: Record<string, TreeFile["kind"]> = {
  "100644": "file",
  "100755": "executable",
  "120000": "symbolic link",
  "160000": "submodule",
};

const lines = (items: ReadonlyArray<string>): string => items.map((item) => `${item}\n`).join("");

const split = (output: Buffer, separator: string): Array<string> => output.toString().split(separator).filter(Boolean);

const range = (tips: ReadonlyArray<string>, known: ReadonlyArray<string>): string =>
  lines([...tips, ...known.map((id) => `^${id}`)]);

const identity = (name: string, email: string): Record<string, string> => ({
  GIT_AUTHOR_NAME: name,
  GIT_AUTHOR_EMAIL: email,
  GIT_COMMITTER_NAME: name,
  GIT_COMMITTER_EMAIL: email,
});

const nobody = identity("agit", "agit@agit.invalid");

/** A few small trees can name billions of files, so the listing is cut off. */
const longestListing = mostFiles * 1024;

export const listTree = Effect.fnUntraced(function* (cwd: string, tree: string, env?: GitOptions["env"]) {
  const { child, finished } = yield* spawnGit(["ls-tree", "-r", "-t", "-l", "-z", tree], { cwd, as: "own", env });
  const listing = yield* Effect.promise(async () => {
    const chunks: Array<Buffer> = [];
    let size = 0;
    for await (const chunk of child.stdout as AsyncIterable<Buffer>) {
      chunks.push(chunk);
      if ((size += chunk.length) > longestListing) return undefined;
    }
    return Buffer.concat(chunks);
  });
  if (!listing) {
    return yield* new IntegrityRefusal({ message: `${tree.slice(0, 8)} holds more than ${mostFiles} shared files.` });
  }
  yield* finished;
  return split(listing, "\0").flatMap((row): Array<TreeFile> => {
    const [, mode = "", type, blob = "", size, path = ""] = /^(\d+) (\w+) (\w+) +(\S+)\t(.*)$/s.exec(row) ?? [];
    return type === "tree" ? [] : [{ path, blob, kind: kinds[mode] ?? "special file", size: Number(size) || 0 }];
  });
}, Effect.scoped);

export const makeSharedGit = (cwd: string): SharedGit => {
  const git = (args: ReadonlyArray<string>, options?: Partial<GitOptions>): Effect.Effect<GitOutput, GitError> =>
    runGit([...guarded, ...args], { cwd, as: "own", ...options, env: { ...nobody, ...options?.env } });
  const text = (args: ReadonlyArray<string>, options?: Partial<GitOptions>): Effect.Effect<string, GitError> =>
    Effect.map(git(args, options), ({ stdout }) => stdout.toString().trim());
  const rows = (args: ReadonlyArray<string>, options?: Partial<GitOptions>): Effect.Effect<Array<string>, GitError> =>
    Effect.map(git(args, options), ({ stdout }) => split(stdout, args.includes("-z") ? "\0" : "\n"));

  const author = Effect.map(
    runGit(["var", "GIT_AUTHOR_IDENT"], { cwd, as: "user", accept: [128] }),
    ({ stdout }): Record<string, string> => {
      const [, name, email] = /^(.+) <(.*)>/.exec(stdout.toString()) ?? [];
      return name && email ? identity(name, email) : nobody;
    },
  );
  const commitTree = (
    tree: string,
    parents: ReadonlyArray<string>,
    options: Partial<GitOptions>,
  ): Effect.Effect<string, GitError> =>
    text(["commit-tree", tree, ...parents.flatMap((parent) => ["-p", parent])], options);
  const isCheckedOut = Effect.map(text(["symbolic-ref", "--quiet", "HEAD"], { accept: [1] }), (ref) => ref === main);

  const read: SharedGit["read"] = (ids) => Stream.runCollect(objectsAt(cwd).contents(ids));

  const sharedPart = Effect.fnUntraced(function* (commit: string, parents: ReadonlyArray<string>) {
    const top = yield* rows(["ls-tree", "-z", commit]);
    const kept = top.filter((row) => !entryFolders.includes(row.slice(row.indexOf("\t") + 1)));
    const tree = yield* text(["mktree", "-z"], { stdin: kept.map((row) => `${row}\0`).join("") });
    return yield* commitTree(tree, parents, {
      stdin: commit,
      env: { GIT_AUTHOR_DATE: "@0 +0000", GIT_COMMITTER_DATE: "@0 +0000" },
    });
  });

  return {
    present: (ids) =>
      Effect.map(rows(["cat-file", "--batch-check=%(objectname) %(objecttype)"], { stdin: lines(ids) }), (found) =>
        found.flatMap((row) => /^(\w+) commit$/.exec(row)?.[1] ?? []),
      ),
    isAncestor: (ancestor, descendant) =>
      Effect.map(
        git(["merge-base", "--is-ancestor", "--end-of-options", ancestor, descendant], { accept: [1] }),
        ({ exitCode }) => exitCode === 0,
      ),
    objects: (tips, known) =>
      Effect.map(
        rows(["rev-list", "--objects", "--stdin"], { stdin: range(tips, known) }).pipe(
          Effect.flatMap((listed) =>
            rows(["cat-file", "--batch-check=%(objecttype) %(objectname) %(rest)"], { stdin: lines(listed) }),
          ),
        ),
        (found) =>
          found.flatMap((row) => {
            const [, type, id = "", path] = /^(\w+) (\w+) (.*)$/s.exec(row) ?? [];
            return type === "tree" ? [] : [{ id, path: type === "blob" ? path : undefined }];
          }),
      ),
    read,
    load: (files) =>
      Effect.map(read(files.map(({ blob }) => blob)), (bodies) =>
        files.map(({ path, kind }, at) => ({
          path,
          executable: kind === "executable",
          bytes: bodies[at] ?? new Uint8Array(),
        })),
      ),
    blobId: (bytes) => createHash("sha1").update(`blob ${bytes.length}\0`).update(bytes).digest("hex"),
    findEntryCommit: (tip, known) =>
      Effect.map(
        rows(["rev-list", "--max-count=1", "--grep=^Agit-Format: ", "--stdin"], { stdin: range([tip], [known]) }),
        ([found]) => found,
      ),
    pack: (tip, known) =>
      Effect.map(
        git(["pack-objects", "--revs", "--stdout", "--quiet"], { stdin: range([tip], [known]) }),
        ({ stdout }) => stdout,
      ),
    unpack: (pack) => Effect.asVoid(git(["index-pack", "--stdin"], { stdin: pack })),
    list: (tree) => listTree(cwd, tree),
    treeWith: Effect.fnUntraced(function* (tree, files) {
      const stdin = Buffer.concat(
        files.flatMap(({ bytes }, index) => [
          Buffer.from(`blob\nmark :${index + 1}\ndata ${bytes.length}\n`),
          bytes,
          Buffer.from(`\nget-mark :${index + 1}\n`),
        ]),
      );
      const blobs = yield* rows(["fast-import", "--quiet"], { stdin });
      const index = join(cwd, ".git", "agit", "index");
      yield* onDisk(() => rmSync(`${index}.lock`, { force: true }));
      const env = { GIT_INDEX_FILE: index };
      const entries = files.map(
        ({ path, executable }, at) => `${executable ? 100755 : 100644} ${blobs[at]}\t${path}\0`,
      );
      yield* git(["read-tree", tree], { env });
      yield* git(["update-index", "--add", "--replace", "-z", "--index-info"], { env, stdin: entries.join("") });
      return yield* text(["write-tree"], { env });
    }),
    commit: (tree, parents, message) =>
      Effect.flatMap(author, (env) => commitTree(tree, parents, { env, stdin: `${message}\n` })),
    merge: (ours, theirs) =>
      Effect.map(
        rows(["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs], { accept: [1] }),
        ([tree = "", ...conflicts]) => ({ tree, conflicts }),
      ),
    withoutEntries: Effect.fnUntraced(function* (ours, theirs) {
      const common = yield* rows(["merge-base", "--all", ours, theirs]);
      const below = common.length > 1 ? yield* rows(["merge-base", "--octopus", ...common]) : [];
      const roots = yield* Effect.forEach(below, (commit) => sharedPart(commit, []));
      const bases = yield* Effect.forEach(common, (commit) => sharedPart(commit, roots));
      return { ours: yield* sharedPart(ours, bases), theirs: yield* sharedPart(theirs, bases) };
    }),
    advance: Effect.fnUntraced(function* (to) {
      const args = (yield* isCheckedOut)
        ? ["merge", "--ff-only", "--no-overwrite-ignore", "--quiet", to]
        : ["fetch", "--quiet", "--no-write-fetch-head", ".", `${to}:${main}`];
      const { exitCode, stderr } = yield* git(args, { accept: [1, 128] });
      return exitCode === 0 ? undefined : stderr.trim();
    }),
    recreate: (at) => Effect.asVoid(git(["update-ref", main, at, ""])),
    edits: Effect.gen(function* () {
      if (!(yield* isCheckedOut)) {
        return yield* new GitError({
          message: `${cwd} does not have main checked out.`,
          fix: 'git -C "$(agit path)" switch main',
        });
      }
      const changed = yield* rows(["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"]);
      return changed.map((row) => row.slice(3));
    }),
    unmerged: rows(["diff-files", "--name-only", "--diff-filter=U", "-z"]),
    commitEdits: Effect.fnUntraced(function* (message) {
      yield* git(["add", "--all"]);
      yield* git(["commit", "--quiet", "--file=-"], { stdin: message, env: yield* author, accept: [1] });
    }),
  };
};
