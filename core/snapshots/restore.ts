import * as Clock from "effect/Clock";
import * as Effect from "effect/Effect";
import { listed } from "../edit/operands.ts";
import { type AgitError, Failure, Precondition } from "../errors.ts";
import { Digest } from "../log/digest.ts";
import type { Author } from "./authors.ts";
import { caps, capture, type Capturing } from "./capture.ts";
import { contentKeeper } from "./contents.ts";
import { isTreePath, twinsAmong } from "./paths.ts";
import { CodeReader, CodeWriter, type Status } from "./ports.ts";
import { appendSnapshot, type KeptFile, skippedIn, type SkipReason } from "./snapshot.ts";
import { type Comparing, type Comparison, type Difference, type FileState, hasSameMode, isSame } from "./states.ts";

export type Restoring = Capturing | Comparing | CodeWriter;
type Step<A> = Effect.fn.Return<A, AgitError, Restoring>;

/** `unrelated`: only others changed it. `blocked`: a file that stays is in its way. */
export type LeftReason = SkipReason | "unrelated" | "blocked" | "masked";

/** `from` is the file as it is now. */
export interface Change extends Difference {
  /** It holds somebody else's edit. */
  readonly foreign: boolean;
}

export interface Restoration {
  readonly root: string;
  readonly changes: ReadonlyArray<Change>;
  /** What may differ from the snapshot, and stays as it is. */
  readonly left: ReadonlyMap<string, LeftReason>;
}

export const statusOf = (root: string): Effect.Effect<Status, AgitError, CodeReader> =>
  CodeReader.use(({ status }) => Effect.flatten(status(root)));

/** The file as it is now, or the reason not to touch it. */
const presentState = Effect.fnUntraced(function* (
  root: string,
  path: string,
): Step<FileState | SkipReason | undefined> {
  if (!isTreePath(path)) return "unreadable";
  const found = (yield* CodeReader).look(root, path);
  if (found.kind === "repository" || found.kind === "unreadable") return found.kind;
  if (found.kind !== "file") return undefined;
  if (found.size > caps.file) return "large";
  const content = yield* Effect.orElseSucceed(found.read, () => undefined);
  return content ? { ...content, hash: (yield* Digest).of(content.bytes), changedAt: found.changedAt } : "unreadable";
});

const withoutReturns = ({ bytes }: FileState): Uint8Array =>
  bytes.filter((byte, at) => byte !== 0x0d || bytes[at + 1] !== 0x0a);

/** Git may call a file unchanged that it would check out with other line ends. */
const isSameButForLineEnds = (now: FileState | undefined, last: FileState | undefined): boolean => {
  if (!now || !last?.fromGit || !hasSameMode(now, last)) return false;
  const [a, b] = [withoutReturns(now), withoutReturns(last)];
  return a.length === b.length && a.every((byte, at) => byte === b[at]);
};

const isBlocked = Effect.fnUntraced(function* (root: string, path: string, going: ReadonlySet<string>): Step<boolean> {
  const found = (yield* CodeReader).look(root, path);
  if (found.kind === "behind") return !going.has(found.obstacle);
  return (
    found.kind === "folder" && (yield* (yield* CodeWriter).filesUnder(root, path)).some((file) => !going.has(file))
  );
});

const twinsIn = Effect.fnUntraced(function* (root: string, differences: ReadonlyArray<Difference>): Step<Set<string>> {
  const { look } = yield* CodeReader;
  const inodes = new Map<string, number>();
  for (const { path } of differences) {
    const found = look(root, path);
    if (found.kind === "file") inodes.set(path, found.inode);
  }
  return twinsAmong(inodes);
});

interface RestoreRules {
  /** What git overlooks now, which is then left alone. */
  readonly skipped?: Status["skipped"];
  /** Masked files are written too. */
  readonly force?: boolean;
  readonly author?: Author | undefined;
}

/** Decides what becomes of each file that differs between the last known tree and the wanted one. It changes nothing. */
export const planRestore = Effect.fnUntraced(function* (
  root: string,
  { differences, unknown }: Comparison,
  { skipped = [], force, author }: RestoreRules,
): Step<Restoration> {
  const left = new Map<string, LeftReason>(unknown);
  const unseen = skippedIn({ files: [], skipped });
  const twins = yield* twinsIn(root, differences);
  const wanted: Array<Change> = [];
  for (const { path, from: last, to } of differences) {
    const from = twins.has(path) ? "twin" : (unseen(path) ?? (yield* presentState(root, path)));
    if (typeof from === "string") left.set(path, from);
    else if (!isSame(from, to)) {
      const untouched = isSame(from, last) || isSameButForLineEnds(from, last);
      const by = author?.(path, last?.changedAt ?? (untouched ? from?.changedAt : undefined)) ?? "turns";
      if (by === "others") left.set(path, "unrelated");
      else if (to?.masked && !force) left.set(path, "masked");
      else wanted.push({ path, from, to, foreign: !untouched || by === "both" });
    }
  }
  const going = new Set(wanted.flatMap(({ path, to }) => (to ? [] : [path])));
  const changes: Array<Change> = [];
  for (const change of wanted) {
    if (change.to && (yield* isBlocked(root, change.path, going))) left.set(change.path, "blocked");
    else changes.push(change);
  }
  return { root, changes, left };
});

export const refuseForeign = ({ changes }: Restoration): Effect.Effect<void, Precondition> => {
  const paths = changes.filter(({ foreign }) => foreign).map(({ path }) => path);
  return paths.length === 0
    ? Effect.void
    : Effect.fail(
        new Precondition({
          message: `Nothing was changed, since these hold edits that the turns did not make: ${listed(paths)}`,
          fix: "Add --force to overwrite them. They are saved first, so it can be undone.",
        }),
      );
};

/** Deletions come first, to make way. */
export const applyChanges = Effect.fnUntraced(function* ({ root, changes }: Restoration): Step<void> {
  const writer = yield* CodeWriter;
  for (const { path, to } of changes) if (!to) yield* writer.remove(root, path);
  for (const { path, from, to } of changes) {
    // Git knows no permissions, so a file that is private stays so.
    if (to)
      yield* writer.write(root, path, to.fromGit && from && hasSameMode(from, to) ? { ...to, mode: from.mode } : to);
  }
});

/** Notes how a restore left the work tree, so that the next one can tell what others have done since. */
export const noteRestored = Effect.fnUntraced(function* (stream: string, root: string, since: number): Step<void> {
  const tree = yield* capture(root, yield* statusOf(root));
  const [id, time] = [(yield* Digest).uuid(), yield* Clock.currentTimeMillis];
  yield* appendSnapshot(stream, { kind: "after", id, root, since, time }, tree);
});

export const undoCommand = (id: string): string => `agit rewind --undo ${id}`;

/**
 * Snapshots the present, and then makes the changes. Returns the id that undoes them, if there were any. `source` is
 * the snapshot that they come from.
 */
export const restore = Effect.fnUntraced(function* (
  plan: Restoration,
  source: { readonly stream: string; readonly id: string },
): Step<string | undefined> {
  const { root, changes } = plan;
  if (changes.length === 0) return undefined;
  const tree = yield* capture(root, yield* statusOf(root));
  const files = new Map<string, KeptFile | null>(tree.files);
  const { keep, flush } = contentKeeper();
  // Also those that git calls clean are kept as bytes, so that the undo needs neither a commit nor a filter.
  for (const { path, from } of changes) {
    const now = yield* presentState(root, path);
    if (typeof now === "string" || !isSame(now, from)) {
      return yield* new Precondition({ message: `${path} has changed since the preview, so no file was touched.` });
    }
    files.set(path, now ? { hash: yield* keep(now.bytes), mode: now.mode } : null);
  }
  yield* flush;
  const [id, time] = [(yield* Digest).uuid().slice(-8), yield* Clock.currentTimeMillis];
  const restores = { paths: changes.map(({ path }) => path), from: source.id };
  const header = { kind: "before", id, root, since: time, time, restores } as const;
  yield* appendSnapshot(source.stream, header, { ...tree, files: [...files] });
  yield* Effect.mapError(
    Effect.uninterruptible(Effect.andThen(applyChanges(plan), noteRestored(source.stream, root, time))),
    (cause) => new Failure({ message: `The restore stopped midway: ${cause.message}`, fix: undoCommand(id), cause }),
  );
  return id;
});
