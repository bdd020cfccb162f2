import * as Effect from "effect/Effect";
import * as Stream from "effect/Stream";
import { inProjectAgent } from "../agents/agents.ts";
import { Checkout } from "../code/checkout.ts";
import { type AgitError, InvalidInput, NotFound, Precondition } from "../errors.ts";
import { CodeHistory } from "../links/code-history.ts";
import { projectWithoutWaiting } from "../projection/project.ts";
import type { Projecting } from "../projection/write.ts";
import { currentMasking } from "../secrets/masks.ts";
import { subjectOf } from "../sessions/names.ts";
import { readAnchors } from "./read-anchors.ts";
import { noteAnyway, readPending, readPlace } from "./branches.ts";
import { conflictFix, conflictLines, conflictsOf } from "./conflicts.ts";
import { guard } from "./guard.ts";
import { appendReasoning, type Thought } from "./reasoning-commit.ts";
import { type Notice, reconcileKnowing, type Reconciling } from "./reconcile.ts";
import { rewritesIn, traceOrigins } from "./rewrites.ts";
import { maskThought, type Reasoner, tidied } from "./thoughts.ts";
import { Workspace } from "./workspace.ts";

export interface Bound {
  readonly codeCommit: string;
  /** The id of its entry. */
  readonly reasoningCommit: string;
  /** Masked, as the thoughts are. */
  readonly message: string;
  readonly thoughts: ReadonlyArray<Thought>;
  /** The commit had reasoning already, and this adds to it. */
  readonly added: boolean;
  readonly notices: ReadonlyArray<Notice>;
}

const bind = Effect.fnUntraced(function* (
  revision: string,
  message: string,
): Effect.fn.Return<Bound, AgitError, Reconciling | Projecting> {
  const [code] = yield* Stream.runCollect((yield* CodeHistory).changes({ only: [revision] }, true));
  if (!code) return yield* new NotFound({ message: `There is no commit ${revision}.` });
  const { place, notices } = yield* reconcileKnowing(code);
  const thoughts = (yield* readPending(place)).map(({ thought }) => thought);
  const origins = (yield* traceOrigins(yield* readAnchors, [code], place.reflog)).get(code.id);
  const draft = {
    code,
    branch: place.checkout.branch ?? "",
    rewrites: rewritesIn(origins),
    own: { message, thoughts },
  };
  // A crash between the two writes leaves the thoughts pending as well, and loses none.
  const { stream, ids } = yield* appendReasoning([draft]);
  const event = { kind: "committed", branch: place.branch.name, thoughts: place.branch.pending } as const;
  yield* noteAnyway(place, event);
  // The log has it. If git cannot take it now, the next projection will say why.
  yield* Effect.ignore(projectWithoutWaiting(stream));
  const masking = yield* currentMasking;
  return {
    codeCommit: code.id,
    reasoningCommit: ids[0] ?? "",
    message: masking.text(message),
    thoughts: thoughts.map((thought) => maskThought(thought, masking)),
    added: (origins?.size ?? 0) > 0,
    notices,
  };
});

/** Makes this branch's pending thoughts a reasoning commit on a code commit that the caller has just made. */
export const bindThoughts = (revision: string, message: string): Effect.Effect<Bound, AgitError, Reasoner> =>
  Effect.andThen(
    Checkout.use(({ state, refresh }) =>
      Effect.flatMap(state, ({ head }) => (head === revision ? Effect.void : refresh)),
    ),
    inProjectAgent(bind(revision, message)),
  );

/** The first intent, or else the first thought, is the subject. */
const messageFrom = (thoughts: ReadonlyArray<Thought>): string | undefined => {
  const lead = thoughts.find(({ intent }) => intent) ?? thoughts[0];
  if (!lead) return undefined;
  const subject = subjectOf(lead.text.split("\n", 1)[0] ?? "");
  const rest = thoughts.filter(({ text }) => text !== subject).map(({ text }) => `- ${text.replaceAll("\n", "\n  ")}`);
  return rest.length === 0 ? subject : `${subject}\n\n${rest.join("\n")}`;
};

export interface CommitOptions {
  /** By default it is made from the pending thoughts. */
  readonly message?: string | undefined;
  /** Also commits the changes to tracked files that are not staged. */
  readonly all?: boolean | undefined;
  /** Goes on despite a semantic conflict. */
  readonly force?: boolean | undefined;
  /** Binds to HEAD, and leaves what is staged alone. */
  readonly contextOnly?: boolean | undefined;
}

export interface Committed extends Bound {
  /** Something was staged, so the code commit is new. */
  readonly madeCodeCommit: boolean;
}

/** Commits what is staged, if anything is, and binds the pending thoughts to HEAD. */
export const commitReasoning = Effect.fnUntraced(function* (
  options: CommitOptions,
): Effect.fn.Return<Committed, AgitError, Reasoner> {
  if (options.all && options.contextOnly) {
    return yield* new InvalidInput({
      message: "--all commits code and --context-only commits none. Give one of them.",
    });
  }
  const { head } = yield* guard;
  const given = options.message === undefined ? undefined : yield* tidied(options.message, "message");
  const workspace = yield* Workspace;
  const staged = options.contextOnly ? [] : yield* workspace.staged;
  const madeCodeCommit = staged.length > 0 || (options.all === true && (yield* workspace.unstaged).length > 0);
  if (head === undefined && !madeCodeCommit) {
    return yield* new Precondition({
      message: "This branch has no commit yet to bind the thoughts to, so they stay pending.",
      fix: "Stage something with `agit add PATH`, then run `agit commit`.",
    });
  }
  const commit = Effect.gen(function* () {
    const place = yield* readPlace;
    const pending = yield* readPending(place);
    const conflicts = options.force ? [] : yield* conflictsOf(place, pending);
    if (conflicts.length > 0) {
      return yield* new Precondition({ message: conflictLines(conflicts).join("\n"), fix: conflictFix });
    }
    const masking = yield* currentMasking;
    const message = given ?? messageFrom(pending.map(({ thought }) => maskThought(thought, masking)));
    if (message === undefined) {
      return yield* new InvalidInput({
        message: "There are no pending thoughts to take a message from.",
        fix: "Give one with -m, or record a thought with `agit record TEXT`.",
      });
    }
    if (madeCodeCommit) yield* workspace.commit(message, options.all);
    return { ...(yield* bind("HEAD", message)), madeCodeCommit };
  });
  return yield* inProjectAgent(commit);
});
