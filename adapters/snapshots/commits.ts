import { mkdirSync } from "node:fs";
import { join } from "node:path";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type { GitError } from "../../core/errors.ts";
import { CodeCommits, type Content } from "../../core/snapshots/ports.ts";
import { onDisk } from "../files.ts";
import { gitFailure, type GitOptions, type GitOutput, runGit, withoutInheritedRepository } from "../git/process.ts";
import { withScratchFolder } from "../scratch.ts";
import { bytesOf, fieldsOf } from "./paths.ts";
import { codeReader } from "./reader.ts";

export const gitIn = (
  cwd: string,
  args: ReadonlyArray<string>,
  options: Pick<GitOptions, "env" | "stdin" | "accept"> = {},
): Effect.Effect<GitOutput, GitError> =>
  runGit(args, { ...options, cwd, as: "user", env: { ...withoutInheritedRepository, ...options.env } });

/** With these, an index of our own leaves no trace in the repository, and runs none of its hooks. */
const aloof = ["splitIndex=false", "sparseCheckout=false", "fsmonitor=false", "hooksPath=/dev/null"].flatMap(
  (setting) => ["-c", `core.${setting}`],
);

const changedAttributes = ["ls-files", "-mo", "--exclude-standard", "--", ":(glob)**/.gitattributes"];

const namesFrom = (root: string, args: ReadonlyArray<string>): Effect.Effect<Array<string>, GitError> =>
  Effect.map(gitIn(root, args), ({ stdout }) => fieldsOf(stdout));

const filesOf = (root: string, commit: string): Effect.Effect<Array<string>, GitError> =>
  namesFrom(root, ["ls-tree", "-r", "-z", "--name-only", commit]);

export const layerCodeCommits: Layer.Layer<CodeCommits> = Layer.succeed(CodeCommits, {
  has: (root, commit) =>
    Effect.map(gitIn(root, ["cat-file", "-e", commit], { accept: [1] }), ({ exitCode }) => exitCode === 0),
  changedBetween: (root, a, b) => {
    if (a === b) return Effect.succeed([]);
    if (a === undefined || b === undefined) return filesOf(root, a ?? b ?? "");
    return namesFrom(root, ["diff-tree", "-r", "-z", "--name-only", "--no-renames", "--ignore-submodules=none", a, b]);
  },
  // Git itself checks them out into a scratch folder, so they get the commit's own attributes and the user's filters.
  checkedOut: (root, commit, paths) =>
    withScratchFolder(
      Effect.fnUntraced(function* (scratch) {
        const present = new Set(yield* filesOf(root, commit));
        const wanted = paths.filter((path) => present.has(path));
        const contents = new Map<string, Content>();
        if (wanted.length === 0) return contents;
        const [env, folder] = [{ GIT_INDEX_FILE: join(scratch, "index") }, join(scratch, "files")];
        const stdin = Buffer.concat(wanted.map((path) => bytesOf(`${path}\0`)));
        yield* gitIn(root, [...aloof, "read-tree", commit], { env });
        // Git prefers the work tree's attributes to the commit's. Where they agree it runs there, as filters expect.
        const others = yield* gitIn(root, [...aloof, ...changedAttributes], { env });
        yield* onDisk(() => mkdirSync(folder));
        const args = [...aloof, "checkout-index", `--prefix=${folder}/`, "-z", "--stdin"];
        const elsewhere = others.stdout.length > 0 ? [`--work-tree=${folder}`] : [];
        const { stderr } = yield* gitIn(root, [...elsewhere, ...args], { env: { ...env, LC_ALL: "C" }, stdin });
        // When a filter that is not required fails, git writes the file unfiltered and exits 0.
        if (/^error: /m.test(stderr)) return yield* gitFailure(args, stderr);
        for (const path of wanted) {
          const found = codeReader.look(folder, path);
          if (found.kind === "file") contents.set(path, yield* found.read);
        }
        return contents;
      }),
    ),
});
