import * as Effect from "effect/Effect";
import * as Result from "effect/Result";
import * as Stream from "effect/Stream";
import type { AgitError } from "../errors.ts";
import { toText } from "../log/bytes.ts";
import { keptRepository, type RepositoryKeeper } from "../projection/keeper.ts";
import type { Repository } from "../projection/repository.ts";
import { entryIn } from "../share/decode.ts";
import { type Objects, ownObjects } from "../share/objects.ts";

/** The refs that hold a commit of any of these entries, however it was masked. */
export const refsHolding = Effect.fnUntraced(function* (
  entries: ReadonlySet<string>,
): Effect.fn.Return<Array<string>, AgitError, Repository | RepositoryKeeper | Objects> {
  const objects = yield* ownObjects;
  const refs = yield* (yield* keptRepository).refs;
  const ancestry = [...(yield* objects.ancestry(new Set(refs.values())))];
  const holding = new Set<string>();
  yield* Stream.runForEach(
    Stream.zipWithIndex(objects.contents(ancestry.map(([commit]) => commit))),
    ([bytes, index]) =>
      Effect.sync(() => {
        const [commit = "", parents = []] = ancestry[index] ?? [];
        const entry = Result.getOrUndefined(entryIn(toText(bytes)));
        if (entries.has(entry?.id ?? "") || parents.some((parent) => holding.has(parent))) holding.add(commit);
      }),
  );
  return [...refs].flatMap(([ref, commit]) => (holding.has(commit) ? [ref] : []));
});
