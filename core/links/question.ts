// What `why` is asked about: a commit, or a line with the commit that brought it in.
import * as Effect from "effect/Effect";
import * as Option from "effect/Option";
import * as Stream from "effect/Stream";
import { findProjectAgent, inAgent } from "../agents/agents.ts";
import { Checkout } from "../code/checkout.ts";
import { type AgitError, InvalidInput, NeedsChoice, NotFound } from "../errors.ts";
import { commitsOfReasoning } from "../reasoning/find.ts";
import type { Resolving } from "../refs/current.ts";
import type { ChangedCommit, CodeHistory } from "./code-history.ts";
import { changesOf } from "./links.ts";
import { type BlamedLine, WorkTree } from "./work-tree.ts";

export interface Question {
  /** Undefined for a line that is in no commit yet. */
  readonly commit: ChangedCommit | undefined;
  readonly line?: BlamedLine | undefined;
  /** The lines around it that came in with it, nearest first. */
  readonly neighbours?: ReadonlyArray<BlamedLine> | undefined;
}

export type Questioning = Resolving | Checkout | CodeHistory | WorkTree;
type Step<A> = Effect.fn.Return<A, AgitError, Questioning>;

const readCommit = (revision: string): Effect.Effect<ChangedCommit | undefined, AgitError, CodeHistory> =>
  Effect.map(Stream.runHead(changesOf({ only: [revision] })), Option.getOrUndefined);

/** The code commit that a reasoning commit was made on, if this is the hash of one. */
const commitOfReasoning = Effect.fnUntraced(function* (hash: string): Step<ChangedCommit | undefined> {
  const agent = /^[0-9a-f]{7,}$/.test(hash) ? yield* findProjectAgent : undefined;
  const [id, rival] = agent === undefined ? [] : yield* inAgent(agent, commitsOfReasoning(hash));
  if (id === undefined) return undefined;
  if (rival) {
    return yield* new NeedsChoice({
      message: `${hash} is the start of several reasoning commits.`,
      fix: "Give more of its hash, from `agit log --json`.",
    });
  }
  const commit = yield* readCommit(id);
  if (commit) return commit;
  return yield* new NotFound({
    message: `Reasoning commit ${hash} was made on ${id.slice(0, 7)}, which this repository does not have.`,
    fix: "Run `git fetch`. If it was rewritten, `agit log` shows where the reasoning is now.",
  });
});

const aboutCommit = Effect.fnUntraced(function* (revision: string): Step<Question> {
  if (/^\^|\.\.(?!\/)/.test(revision) && !revision.startsWith(":/")) {
    return yield* new InvalidInput({ message: `${revision} is a range, and why takes one commit.`, fix: "agit log" });
  }
  // Outside a repository, the checkout has the better words for what went wrong.
  const inRepository = Checkout.use(({ state }) => state);
  const commit =
    (yield* Effect.tapError(readCommit(revision), () => inRepository)) ??
    (yield* Effect.andThen(inRepository, commitOfReasoning(revision)));
  if (commit) return { commit };
  return yield* new NotFound({
    message: `${JSON.stringify(revision)} is not a commit of this repository.`,
    fix: "Name a commit, as in `agit why HEAD`, or a line, as in `agit why src/cart.ts:42`.",
  });
});

const aboutLine = Effect.fnUntraced(function* (path: string, number: number): Step<Question> {
  if (number === 0) return yield* new InvalidInput({ message: "Line numbers start at 1." });
  const blamed = yield* (yield* WorkTree).blame(path, number, yield* findProjectAgent);
  const distance = (line: BlamedLine): number => Math.abs(line.number - number);
  const [line, ...around] = blamed.toSorted((a, b) => distance(a) - distance(b) || a.number - b.number);
  return {
    commit: line?.commit === undefined ? undefined : yield* readCommit(line.commit),
    line,
    neighbours: around.filter(({ commit, path: from }) => commit === line?.commit && from === line?.path),
  };
});

/** Reads a commit, or `FILE:LINE` as the file is now. An editor's `:COLUMN` may follow. */
export const readQuestion = (target: string): Effect.Effect<Question, AgitError, Questioning> => {
  const [, path, number] = /^(?!:\/)(.+?):(\d{1,9})(?::\d*)?$/s.exec(target) ?? [];
  return path === undefined ? aboutCommit(target) : aboutLine(path, Number(number));
};
