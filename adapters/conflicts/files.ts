import { isUtf8 } from "node:buffer";
import { lstatSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import * as Effect from "effect/Effect";
import { type ConflictedText, remergeMarkerSize, type Versions } from "../../core/conflicts/document.ts";
import { type Conflict, largestFileBytes } from "../../core/conflicts/port.ts";
import { type AgitError, Failure, Precondition } from "../../core/errors.ts";
import { literal, type RootGit } from "../code/git.ts";
import { rewriteFile } from "../files.ts";
import { withScratchFolder } from "../scratch.ts";

interface Stage {
  readonly mode: string;
  readonly id: string;
}

type Stages = Readonly<Record<"base" | "ours" | "theirs", Stage | undefined>>;

const encodingOf = (file: Pick<ConflictedText, "isUtf8">): BufferEncoding => (file.isUtf8 ? "utf8" : "latin1");

const onDisk = <A>(path: string, work: () => A): Effect.Effect<A, Failure> =>
  Effect.try({ try: work, catch: (cause) => new Failure({ message: `${path}: ${(cause as Error).message}`, cause }) });

const readStages = Effect.fnUntraced(function* (git: RootGit, path: string): Effect.fn.Return<Stages, AgitError> {
  const entries = yield* git.fields(["ls-files", "--unmerged", "-z", "--", literal(path)]);
  const [base, ours, theirs] = [1, 2, 3].map((number) => {
    const [mode, id] = entries.find((entry) => entry.endsWith(` ${number}\t${path}`))?.split(" ") ?? [];
    return mode && id ? { mode, id } : undefined;
  });
  return { base, ours, theirs };
});

const readVersions = (git: RootGit, stages: Stages, encoding: BufferEncoding): Effect.Effect<Versions, AgitError> =>
  withScratchFolder(
    Effect.fnUntraced(function* (folder) {
      const copy = Effect.fnUntraced(function* (name: keyof Stages): Effect.fn.Return<string, AgitError> {
        const stage = stages[name];
        const content = stage ? (yield* git.run(["cat-file", "blob", stage.id])).stdout : Buffer.alloc(0);
        yield* onDisk(folder, () => writeFileSync(join(folder, name), content));
        return content.toString(encoding);
      });
      const texts = yield* Effect.all(
        { ours: copy("ours"), base: copy("base"), theirs: copy("theirs") },
        { concurrency: 3 },
      );
      const files = ["ours", "base", "theirs"].map((name) => join(folder, name));
      // It exits with the number of conflicts, or with 255 and no output.
      const { stdout } = yield* git.run(
        ["merge-file", "--stdout", "--diff3", `--marker-size=${remergeMarkerSize}`, ...files],
        { accept: Array.from({ length: 256 }, (_, code) => code) },
      );
      return { ...texts, remerged: stdout.toString(encoding) };
    }),
  );

export const readConflict = Effect.fnUntraced(function* (
  git: RootGit,
  root: string,
  path: string,
): Effect.fn.Return<Conflict, AgitError> {
  const [stages, [, , markerSize, , , merge]] = yield* Effect.all(
    [readStages(git, path), git.fields(["check-attr", "-z", "conflict-marker-size", "merge", "--", path])],
    { concurrency: 2 },
  );
  const { base, ours, theirs } = stages;
  if ((base || ours || theirs) && !(ours && theirs)) {
    return { kind: "deleted", path, keptBy: ours ? "ours" : theirs && "theirs", isNew: !base };
  }
  if (ours?.mode === "160000" || theirs?.mode === "160000") return { kind: "submodule", path };
  const file = join(root, path);
  const found = yield* onDisk(path, () => lstatSync(file, { throwIfNoEntry: false }));
  if (!found || found.isDirectory()) return { kind: "missing", path };
  // Through a link, the write could land outside the work tree.
  if (!found.isFile() || realpathSync(dirname(file)) !== dirname(file)) return { kind: "link", path };
  if (found.size > largestFileBytes) return { kind: "too-large", path };
  const content = yield* onDisk(path, () => readFileSync(file));
  if (content.includes(0) || merge === "unset" || merge === "binary") return { kind: "binary", path };
  const read = { path, isUtf8: isUtf8(content), markerSize: Number(markerSize) > 0 ? Number(markerSize) : undefined };
  const versions = ours && (yield* readVersions(git, stages, encodingOf(read)));
  return { kind: "text", ...read, text: content.toString(encodingOf(read)), versions };
});

export const writeResolved = Effect.fnUntraced(function* (
  root: string,
  file: ConflictedText,
  text: string,
): Effect.fn.Return<void, AgitError> {
  const [place, encoding] = [join(root, file.path), encodingOf(file)];
  if (!(yield* onDisk(file.path, () => readFileSync(place))).equals(Buffer.from(file.text, encoding))) {
    return yield* new Precondition({
      message: `${file.path} was changed in the meantime, so it was left as it is.`,
      fix: "Run `agit resolve` again.",
    });
  }
  return yield* onDisk(file.path, () => rewriteFile(place, Buffer.from(text, encoding)));
});
