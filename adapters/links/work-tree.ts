import { existsSync, lstatSync, readFileSync, realpathSync, statSync } from "node:fs";
import { dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { Checkout, type CheckoutState } from "../../core/code/checkout.ts";
import { type Failure, NotFound } from "../../core/errors.ts";
import { fingerprintsOf } from "../../core/links/fingerprint.ts";
import { changesInPatch } from "../../core/links/patch.ts";
import { WorkTree } from "../../core/links/work-tree.ts";
import { mebibyte } from "../../core/log/bytes.ts";
import { placesOf } from "../agents/manifest.ts";
import { rootGit } from "../code/git.ts";
import { onDisk } from "../files.ts";
import { blame } from "./blame.ts";
import { plainPatch, settings } from "./code-history.ts";

const neighbours = 4;

const linesOf = (text: string): Array<string> => (text === "" ? [] : text.replace(/\n$/, "").split("\n"));

/** The path from the top of the work tree of a file that the user named. */
const pathOf = Effect.fnUntraced(function* (
  { root, prefix }: CheckoutState,
  given: string,
): Effect.fn.Return<string, NotFound | Failure> {
  const named = resolve(root, prefix, given);
  // Unlike Node's own, the system's realpath also mends the letters' case, which git minds.
  const file = yield* onDisk(() => existsSync(named) && statSync(named).isFile() && realpathSync.native(named));
  if (!file) return yield* new NotFound({ message: `There is no file ${given} in ${resolve(root, prefix)}.` });
  const path = relative(root, file).replaceAll(sep, "/");
  if (path.startsWith("../") || isAbsolute(path)) {
    return yield* new NotFound({ message: `${given} is outside the repository ${root}.` });
  }
  for (let folder = dirname(path); folder !== "."; folder = dirname(folder)) {
    if (!existsSync(join(root, folder, ".git"))) continue;
    return yield* new NotFound({
      message: `${given} belongs to ${folder}, which is a repository of its own.`,
      fix: `Run \`agit why\` in ${join(root, folder)}.`,
    });
  }
  return path;
});

const make = Effect.fnUntraced(function* (home: string): Effect.fn.Return<WorkTree["Service"], never, Checkout> {
  const { state } = yield* Checkout;
  const git = yield* rootGit;
  return {
    changes: Effect.gen(function* () {
      const { head } = yield* state;
      // Unlike `git diff`, this never refreshes the index.
      const diff = head ? git.text([...settings, "diff-index", ...plainPatch(true), head, "--"]) : Effect.succeed("");
      const others = git.fields(["ls-files", "-z", "--others", "--exclude-standard", ...(head ? [] : ["--cached"])]);
      const [patch, untracked] = yield* Effect.all([diff, others], { concurrency: 2 });
      return { tracked: changesInPatch(patch), untracked };
    }),

    newFile: Effect.fnUntraced(function* (path) {
      const file = join((yield* state).root, path);
      const text = yield* onDisk(() => {
        const about = lstatSync(file, { throwIfNoEntry: false });
        return about?.isFile() && about.size <= 8 * mebibyte ? readFileSync(file, "utf8") : "";
      });
      return { path, added: fingerprintsOf(text), removed: [] };
    }),

    blame: Effect.fnUntraced(function* (given, line, agent) {
      const checkout = yield* state;
      const { root, head } = checkout;
      const path = yield* pathOf(checkout, given);
      const lines = linesOf(yield* onDisk(() => readFileSync(join(root, path), "utf8")));
      if (line > lines.length) {
        return yield* new NotFound({ message: `There is no line ${line} in ${given}, which has ${lines.length}.` });
      }
      const [from, to] = [Math.max(1, line - neighbours), Math.min(lines.length, line + neighbours)];
      const index = agent && join(placesOf(home, agent).cache, "changed-paths.db");
      const blamed = head === undefined ? [] : yield* blame({ ...checkout, head }, { path, from, to }, index);
      if (blamed.length > 0) return blamed;
      return lines.slice(from - 1, to).map((text, at) => ({ number: from + at, text, commit: undefined, path }));
    }),
  };
});

/** Keeps its index in each agent's cache, under a home such as `agitHome()`. */
export const layerWorkTree = (home: string): Layer.Layer<WorkTree, never, Checkout> =>
  Layer.effect(WorkTree, make(home));
