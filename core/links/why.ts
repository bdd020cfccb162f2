import * as Effect from "effect/Effect";
import * as Fiber from "effect/Fiber";
import { identity } from "effect/Function";
import { findProjectAgent, inAgent } from "../agents/agents.ts";
import type { AgentServices } from "../agents/home.ts";
import type { AgitError } from "../errors.ts";
import { type Checkpoint, reasoningBehind } from "../reasoning/behind.ts";
import type { Thought } from "../reasoning/reasoning-commit.ts";
import type { Workspace } from "../reasoning/workspace.ts";
import { catchUpProject } from "../record/watchlist.ts";
import { currentMasking } from "../secrets/masks.ts";
import type { CodeCommit } from "./code-history.ts";
import { fingerprint, isDistinctive } from "./fingerprint.ts";
import { type Account, type LinkedTurn, linkedTurns, withAccount } from "./linked-turn.ts";
import { type Linking, shownCommit, uncommittedChange } from "./links.ts";
import { type Match, matchChange } from "./match.ts";
import { type Question, type Questioning, readQuestion } from "./question.ts";
import { type OpenIndex, withIndex, type WorkIndex } from "./work-index.ts";
import { type BlamedLine, WorkTree } from "./work-tree.ts";

export interface Answer {
  /** Undefined for a line that is in no commit yet. */
  readonly commit: CodeCommit | undefined;
  readonly line: BlamedLine | undefined;
  /** The reasoning commits behind the commit, oldest first. */
  readonly reasoning: ReadonlyArray<Checkpoint>;
  readonly thoughts: ReadonlyArray<Thought>;
  /** Best first. For a line, the one turn that wrote it. */
  readonly turns: ReadonlyArray<LinkedTurn & Account>;
  /** For a line: how many turns are behind the rest of its commit. */
  readonly otherTurns: number;
  /** Whether agit has recorded anything in this project. */
  readonly recorded: boolean;
}

type Asking = Questioning | WorkIndex | Workspace;

/**
 * The turn that wrote a line. A line that it alone cannot tell, such as a brace or one that the file has twice, goes
 * with the nearest that can, provided that the same write holds it too.
 */
const authorOf = (
  matches: ReadonlyArray<Match>,
  line: BlamedLine,
  neighbours: ReadonlyArray<BlamedLine>,
): Array<Match> => {
  const own = fingerprint(line.text);
  const holders = matches.flatMap((match) =>
    match.credits
      .filter(({ path, write }) => path === line.path && (own === undefined || write.added.includes(own)))
      .map(({ added }) => ({ match, added })),
  );
  const near = neighbours.flatMap(({ text }) => fingerprint(text) ?? []);
  const clues = own === undefined ? near.slice(0, 1) : isDistinctive(own) ? [own, ...near] : [...near, own];
  return clues.flatMap((clue) => holders.find(({ added }) => added.includes(clue))?.match ?? []).slice(0, 1);
};

const turnsOf = Effect.fnUntraced(function* (
  index: OpenIndex,
  { commit, line, neighbours = [] }: Question,
): Effect.fn.Return<Pick<Answer, "turns" | "otherTurns">, AgitError, Linking | WorkTree> {
  const change = commit ?? (yield* uncommittedChange(index, yield* (yield* WorkTree).changes));
  const matches = yield* matchChange(index, change);
  const chosen = line ? authorOf(matches, line, neighbours) : matches;
  const turns = yield* Effect.forEach(yield* linkedTurns(chosen), withAccount);
  return { turns, otherTurns: matches.length - chosen.length };
});

const heading = ({ commit, line }: Question, mask: (text: string) => string): Pick<Answer, "commit" | "line"> => ({
  commit: commit && shownCommit(commit, mask),
  line: line && { ...line, text: mask(line.text) },
});

const answerAbout = Effect.fnUntraced(function* (
  index: OpenIndex,
  question: Question,
): Effect.fn.Return<Answer, AgitError, Asking | AgentServices> {
  const asked = [reasoningBehind(question.commit ? [question.commit] : []), turnsOf(index, question)] as const;
  const [behind, turns] = yield* Effect.all(asked, { concurrency: 2 });
  const reasoning = [...behind.values()].flat();
  const thoughts = reasoning.flatMap((checkpoint) => checkpoint.thoughts);
  return { ...heading(question, (yield* currentMasking).text), ...turns, reasoning, thoughts, recorded: true };
});

const nothingRecorded = { turns: [], otherTurns: 0, reasoning: [], thoughts: [], recorded: false } as const;

/** What is behind a commit, or behind `FILE:LINE`. */
export const why = Effect.fnUntraced(function* (target: string): Effect.fn.Return<Answer, AgitError, Asking> {
  // Git works while the index is opened.
  const reading = yield* Effect.forkChild(readQuestion(target), { startImmediately: true });
  yield* catchUpProject;
  const agent = yield* findProjectAgent;
  if (agent === undefined) return { ...heading(yield* Fiber.join(reading), identity), ...nothingRecorded };
  return yield* inAgent(
    agent,
    withIndex((index) => Effect.flatMap(Fiber.join(reading), (question) => answerAbout(index, question))),
  );
});
