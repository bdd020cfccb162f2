import * as Clock from "effect/Clock";
import * as Effect from "effect/Effect";
import { inAgent } from "../agents/agents.ts";
import { Home } from "../agents/home.ts";
import { forkSession } from "../edit/fork.ts";
import { type AgitError, NotFound, Precondition } from "../errors.ts";
import type { EventStore } from "../log/event-store.ts";
import type { Projecting } from "../projection/write.ts";
import type { Resolved } from "../refs/resolve.ts";
import { freeName } from "../sessions/directory.ts";
import { checkBranchName } from "../sessions/names.ts";
import type { Session } from "../sessions/session.ts";
import { authorIn, familyOf } from "./authors.ts";
import { codeOf } from "./of-turn.ts";
import { CodeWriter } from "./ports.ts";
import { applyChanges, noteRestored, planRestore, type Restoration, type Restoring, statusOf } from "./restore.ts";
import type { SharingCode } from "./share.ts";
import { codeStream, findSnapshot, readSnapshots, readTree, type Snapshot, streamsUnder } from "./snapshot.ts";
import { checkHead, compare, type Named } from "./states.ts";

type Step<A, R = never> = Effect.fn.Return<A, AgitError, Restoring | SharingCode | R>;

export interface Rewind extends Restoration {
  readonly name: string;
  readonly snapshot: Snapshot;
  /** HEAD then, if it is another commit now. */
  readonly formerHead?: string | undefined;
}

const bare = (head: string | undefined): Named => ({ name: "HEAD", tree: { head, files: [], skipped: [] } });

/** What it takes to bring back a turn's code in this work tree: only what has changed in the session since. */
export const planRewind = Effect.fnUntraced(function* (ref: Resolved, root: string, force: boolean): Step<Rewind> {
  const [code, family, status] = [yield* codeOf(ref), yield* familyOf(ref, root), yield* statusOf(root)];
  const [last, { name, snapshot, tree }] = [family.at(-1), code];
  // Only a commit can show that another folder's snapshot is of this project.
  if (snapshot.root !== root) yield* checkHead(root, code);
  if (snapshot.root !== root && tree.head === undefined && (last ?? status.head) !== undefined) {
    return yield* new Precondition({
      message: `${name} was recorded in another work tree before its first commit, so nothing ties it to this one.`,
    });
  }
  // Where the session never ran, all that is not committed is somebody else's.
  const known = last ? { name: "the last snapshot", tree: yield* readTree(last) } : bare(status.head);
  const author = snapshot.root === root ? yield* authorIn(family, snapshot) : undefined;
  const plan = yield* planRestore(root, yield* compare(root, known, code), { skipped: status.skipped, force, author });
  return { ...plan, name, snapshot, formerHead: tree.head === status.head ? undefined : tree.head };
});

/** What it takes to undo a restore, in the work tree where it was made. */
export const planUndo = Effect.fnUntraced(function* (before: Snapshot, force: boolean): Step<Rewind> {
  const { root, stream, restores, id } = before;
  const source = restores && (yield* findSnapshot(stream, restores.from));
  if (!source) return yield* new NotFound({ message: `The snapshot that rewind ${id} restored is missing.` });
  // The restore's own account is the better one, but one that was cut short has none.
  const after = (yield* readSnapshots(stream)).find(({ kind, since }) => kind === "after" && since === before.time);
  const known = { name: `rewind ${id}`, tree: yield* readTree(source) };
  const wanted = { name: `the moment before rewind ${id}`, tree: yield* readTree(before) };
  const comparison = yield* Effect.catchTag(compare(root, known, wanted, restores.paths), "NotFound", (error) =>
    after
      ? Effect.flatMap(readTree(after), (tree) => compare(root, { ...known, tree }, wanted, restores.paths))
      : Effect.fail(error),
  );
  // All that the restore changed comes back, also where the .gitignore that it wrote now hides it.
  const plan = yield* planRestore(root, comparison, { force });
  return { ...plan, name: wanted.name, snapshot: before };
});

const findBefore = (id: string): Effect.Effect<Snapshot | undefined, AgitError, EventStore> =>
  streamsUnder("code/").pipe(
    Effect.flatMap(Effect.forEach((stream) => findSnapshot(stream, id))),
    Effect.map((found) => found.find((snapshot) => snapshot?.kind === "before")),
  );

/** The snapshot that a rewind took first. The project's own agent is asked before the others. */
export const findUndo = Effect.fnUntraced(function* (
  id: string,
  own: string | undefined,
): Effect.fn.Return<{ readonly agent: string; readonly before: Snapshot }, AgitError, Home> {
  for (const agent of new Set([...(own ? [own] : []), ...(yield* (yield* Home).agents)])) {
    const before = yield* inAgent(agent, findBefore(id));
    if (before) return { agent, before };
  }
  return yield* new NotFound({
    message: `No rewind has the id ${id}.`,
    fix: "Use the command that the rewind printed.",
  });
});

/** The session in which the conversation goes on from a rewound turn. */
export const forkRewound = Effect.fnUntraced(function* (
  ref: Resolved,
  { turn }: Snapshot,
  name: string | undefined,
): Step<Session, Projecting> {
  return yield* forkSession(ref, name ?? (yield* freeName(`${ref.branch.replace(/-at-[\d-]+$/, "")}-at-${turn}`)));
});

/** Forks a session, and puts the code of that turn in a new worktree. */
export const forkIntoWorktree = Effect.fnUntraced(function* (
  ref: Resolved,
  { name, root, folder }: { readonly name: string; readonly root: string; readonly folder: string },
): Step<{ readonly session: Session; readonly restoration: Restoration }, Projecting> {
  const code = yield* codeOf(ref);
  const { head } = code.tree;
  if (head === undefined) {
    return yield* new Precondition({
      message: `The repository had no commit at ${code.name}, and a worktree needs one.`,
      fix: `agit rewind ${code.name}`,
    });
  }
  // Whatever can be refused is refused before the worktree is made.
  yield* checkBranchName(name);
  if ((yield* freeName(name)) !== name) {
    return yield* new Precondition({ message: `The name ${name} is taken.`, fix: "Choose another with -b." });
  }
  yield* checkHead(root, code);
  const comparison = yield* compare(root, bare(head), code);
  const since = yield* Clock.currentTimeMillis;
  const made = yield* (yield* CodeWriter).addWorktree(root, folder, head);
  const restoration = yield* planRestore(made, comparison, { skipped: (yield* statusOf(made)).skipped });
  yield* applyChanges(restoration);
  const session = yield* forkSession(ref, name);
  yield* noteRestored(codeStream(session.stream), made, since);
  return { session, restoration };
});
