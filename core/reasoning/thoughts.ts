import * as Clock from "effect/Clock";
import * as Effect from "effect/Effect";
import { findProjectAgent, inAgent, inProjectAgent, type Locating } from "../agents/agents.ts";
import type { AgentServices, Whereabouts } from "../agents/home.ts";
import { Checkout, type CheckoutState, inWorkTree } from "../code/checkout.ts";
import { type AgitError, InvalidInput } from "../errors.ts";
import { retryOnConflict } from "../log/codec.ts";
import { Digest } from "../log/digest.ts";
import { currentMasking, type Masking, noteSecrets } from "../secrets/masks.ts";
import { noteAnyway, noteEvents, peek, readPlace } from "./branches.ts";
import { guard } from "./guard.ts";
import type { Thought } from "./reasoning-commit.ts";
import { type Notice, reconcile, type Reconciling } from "./reconcile.ts";
import { type Sweep, Workspace } from "./workspace.ts";

/** What the use cases of reasoning need. They find the project's agent themselves. */
export type Reasoner = Exclude<Reconciling, AgentServices> | Locating | Whereabouts;
type Step<A> = Effect.fn.Return<A, AgitError, Reasoner>;

/** Runs work on the project's agent, and makes none if there is none. */
export const ifRecorded = <A, E, R>(
  work: Effect.Effect<A, E, R>,
  otherwise: A,
): Effect.Effect<A, E | AgitError, Exclude<R, AgentServices> | Locating | Whereabouts> =>
  Effect.flatMap(findProjectAgent, (agent) => (agent === undefined ? Effect.succeed(otherwise) : inAgent(agent, work)));

export const maskThought = (thought: Thought, masking: Masking): Thought => ({
  ...thought,
  text: masking.text(thought.text),
  files: thought.files.map((file) => masking.text(file)),
});

/** What git did to the current branch since the last command. Each notice is given once, so the caller must show it. */
export const catchUpBranch: Effect.Effect<ReadonlyArray<Notice>, AgitError, Reasoner> = ifRecorded(
  Effect.gen(function* () {
    return (yield* inWorkTree) && (yield* peek).moved ? (yield* reconcile).notices : [];
  }),
  [],
);

const longestText = 100_000;

/** Text as it is kept, with no byte order mark, CRLF or white space around it. */
export const tidied = (text: string, what: string): Effect.Effect<string, InvalidInput> => {
  const tidy = text.replaceAll("\r\n", "\n").trim();
  if (tidy === "") return Effect.fail(new InvalidInput({ message: `The ${what} is empty.` }));
  if (tidy.length <= longestText) return Effect.succeed(tidy);
  return Effect.fail(new InvalidInput({ message: `A ${what} has at most ${longestText} characters.` }));
};

/** The file need not exist: a thought may be about one that is yet to be written. */
const fromRoot = ({ root, prefix }: CheckoutState, file: string): Effect.Effect<string, InvalidInput> => {
  const segments: Array<string> = [];
  for (const segment of (file.startsWith("/") ? file : `${root}/${prefix}${file}`).split("/")) {
    if (segment === "..") segments.pop();
    else if (segment !== "." && segment !== "") segments.push(segment);
  }
  const [path, top] = [segments.join("/"), `${root}/`.replace(/^\/+/, "")];
  return path.startsWith(top)
    ? Effect.succeed(path.slice(top.length))
    : Effect.fail(new InvalidInput({ message: `${JSON.stringify(file)} is no file or folder inside ${root}.` }));
};

export interface NewThought {
  readonly text: string;
  readonly intent?: boolean | undefined;
  /** Absolute, or from the current folder. */
  readonly files?: ReadonlyArray<string> | undefined;
}

export interface Recorded {
  /** Masked. */
  readonly thought: Thought;
  /** Undefined on a detached HEAD. */
  readonly branch: string | undefined;
  readonly pending: number;
  readonly notices: ReadonlyArray<Notice>;
}

/** Adds a thought to those pending on the current branch. */
export const recordThought = Effect.fnUntraced(function* (given: NewThought): Step<Recorded> {
  const checkout = yield* guard;
  const thought: Thought = {
    id: (yield* Digest).uuid(),
    text: yield* tidied(given.text, "thought"),
    intent: given.intent ?? false,
    files: yield* Effect.forEach(given.files ?? [], (file) => fromRoot(checkout, file)),
    time: yield* Clock.currentTimeMillis,
  };
  const record = Effect.gen(function* () {
    const { place, notices } = yield* reconcile;
    yield* noteSecrets([thought.text]);
    const event = { kind: "recorded", branch: place.branch.name, thought, head: checkout.head } as const;
    const { branch } = yield* noteAnyway(place, event);
    const shown = maskThought(thought, yield* currentMasking);
    return { thought: shown, branch: checkout.branch, pending: branch.pending.length, notices };
  });
  return yield* inProjectAgent(record);
});

/** Clears this branch's pending thoughts, and says how many there were. The log keeps them. */
export const clearThoughts: Effect.Effect<number, AgitError, Reasoner> = Effect.gen(function* () {
  yield* (yield* Checkout).state;
  const clear = Effect.gen(function* () {
    const place = yield* readPlace;
    const { name: branch, pending: thoughts } = place.branch;
    if (thoughts.length > 0) yield* noteEvents(place, [{ kind: "cleared", branch, thoughts }]);
    return thoughts.length;
  });
  return yield* ifRecorded(retryOnConflict(clear), 0);
});

/** Stages paths as `git add` does, and returns all that is staged now. */
export const stagePaths = Effect.fnUntraced(function* (
  pathspecs: ReadonlyArray<string>,
  sweep?: Sweep,
): Step<ReadonlyArray<string>> {
  yield* guard;
  const workspace = yield* Workspace;
  if (pathspecs.length > 0 || sweep) yield* workspace.stage(pathspecs, sweep);
  return yield* workspace.staged;
});
