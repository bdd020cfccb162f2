import * as Effect from "effect/Effect";
import * as Stream from "effect/Stream";
import type { AgitError } from "../errors.ts";
import { type ChangedCommit, type CodeCommit, CodeHistory } from "../links/code-history.ts";
import { day } from "../links/credit.ts";
import type { LinkedTurn } from "../links/linked-turn.ts";
import { type Linking, linkCommits, shownCommit } from "../links/links.ts";
import { withIndex } from "../links/work-index.ts";
import type { Cache } from "../log/cache.ts";
import { currentMasking } from "../secrets/masks.ts";
import { type Checkpoint, reasoningBehind } from "./behind.ts";
import { readAnchors } from "./read-anchors.ts";
import { readReflog, type Tracing } from "./rewrites.ts";

/** A code commit with what is behind it. */
export interface Chapter {
  readonly commit: CodeCommit;
  readonly reasoning: ReadonlyArray<Checkpoint>;
  readonly turns: ReadonlyArray<LinkedTurn>;
}

type Telling = Tracing | Linking | Cache;

/** A small page comes soon, and a large one saves git processes. */
const pageSizes = { first: 8, largest: 256 };

const inPages = <A, E, R>(items: Stream.Stream<A, E, R>): Stream.Stream<Array<A>, E, R> =>
  Stream.mapAccum(
    items,
    () => ({ page: new Array<A>(), size: pageSizes.first }),
    ({ page, size }, item) =>
      page.push(item) < size
        ? [{ page, size }, []]
        : [{ page: [], size: Math.min(size * 2, pageSizes.largest) }, [page]],
    { onHalt: ({ page }) => (page.length > 0 ? [page] : []) },
  );

/** The commits of the current code branch that have reasoning or turns behind them, newest first. */
export const branchStory: Stream.Stream<Chapter, AgitError, Telling> = Stream.unwrap(
  Effect.gen(function* () {
    const asked = [readReflog, readAnchors, withIndex((index) => index.firstTurnAt)] as const;
    const [reflog, anchors, firstTurnAt] = yield* Effect.all(asked, { concurrency: 3 });
    const hasTurns = firstTurnAt !== undefined;
    const began = Math.min(firstTurnAt ?? Infinity, anchors.since) - day;
    const { text: mask } = yield* currentMasking;

    const chaptersIn = Effect.fnUntraced(function* (
      page: ReadonlyArray<ChangedCommit>,
    ): Effect.fn.Return<Array<Chapter>, AgitError, Telling> {
      const reasoning = yield* reasoningBehind(page, { anchors, reflog });
      const linked = hasTurns ? yield* linkCommits(Stream.fromIterable(page)) : [];
      return page
        .map((commit, at) => ({ commit, reasoning: reasoning.get(commit.id) ?? [], turns: linked[at]?.turns ?? [] }))
        .filter((chapter) => chapter.reasoning.length + chapter.turns.length > 0)
        .map((chapter) => ({ ...chapter, commit: shownCommit(chapter.commit, mask) }));
    });

    const history = yield* CodeHistory;
    const branch = { from: hasTurns || anchors.size > 0 ? ["HEAD"] : [] };
    return inPages(hasTurns ? history.changesInContext(branch) : history.changes(branch)).pipe(
      // History from before anything was recorded is left unread.
      Stream.takeUntil((page) => page.every(({ committedAt }) => committedAt < began)),
      Stream.rechunk(1),
      Stream.mapEffect(chaptersIn),
      Stream.flattenIterable,
    );
  }),
);
