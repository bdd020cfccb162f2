import * as Clock from "effect/Clock";
import * as Effect from "effect/Effect";
import * as Schema from "effect/Schema";
import { isSampleFile, isSecretFile } from "../assistant/secret-files.ts";
import { type AgitError, IntegrityRefusal } from "../errors.ts";
import { toBytes, toText } from "../log/bytes.ts";
import { parseJson } from "../log/codec.ts";
import { Digest } from "../log/digest.ts";
import { EventStore } from "../log/event-store.ts";
import { maskingAt, maskVersion, noteSecrets } from "../secrets/masks.ts";
import type { Secrets } from "../secrets/secrets.ts";
import type { Entry } from "../sessions/entry.ts";
import { entriesOf, lineOf } from "../sessions/line.ts";
import { readSession, type Session, sessionStreams } from "../sessions/session.ts";
import { type Location, locationOf, tags } from "../sessions/stored-entry.ts";
import { publishedCount } from "../share/publication.ts";
import { listRemotes, type Remote } from "../share/remotes.ts";
import { caps } from "./capture.ts";
import { contentKeeper, readContent } from "./contents.ts";
import { isTreePath } from "./paths.ts";
import { CodeRemote, type Parcel } from "./ports.ts";
import {
  appendSnapshot,
  codeStream,
  findSnapshot,
  type KeptFile,
  readTree,
  type SkipReason,
  type Snapshot,
  Tree,
} from "./snapshot.ts";

export type SharingCode = CodeRemote | EventStore | Digest | Secrets;
type Step<A> = Effect.fn.Return<A, AgitError, SharingCode>;

export interface CodePlan {
  readonly remote: Remote;
  /** Each with its turn's place, and the names of the sessions that it was chosen for. */
  readonly snapshots: ReadonlyArray<{ snapshot: Snapshot; at: Location; branches: Array<string> }>;
  readonly paths: ReadonlySet<string>;
  /** Files that exist to hold secrets. They never leave. */
  readonly keptBack: ReadonlySet<string>;
}

const staysHome = (path: string): boolean => isSecretFile(path) && !isSampleFile(path);

/** Finds the snapshots of these sessions' turns, or of all, that the remote lacks, and masks their secrets from now on. */
export const planCodePush = Effect.fnUntraced(function* (
  remote: Remote,
  chosen: ReadonlyArray<Session> | undefined,
): Step<CodePlan> {
  const all = Effect.flatMap((yield* EventStore).changes(), ({ streams }) =>
    Effect.forEach(sessionStreams(streams), readSession),
  );
  const sessions = (chosen ?? (yield* all)).flatMap((each) => (each && !each.private ? [each] : []));
  const there = yield* (yield* CodeRemote).list(remote.url);
  const found = new Map<string, CodePlan["snapshots"][number]>();
  const [paths, keptBack, scanned] = [new Set<string>(), new Set<string>(), new Set<string>()];
  for (const session of sessions) {
    for (const stored of yield* entriesOf(yield* lineOf(session), { tag: tags.kind("turn") })) {
      const { id } = stored.entry;
      found.get(id)?.branches.push(session.name);
      const snapshot = there.has(id) || found.has(id) ? undefined : yield* findSnapshot(codeStream(stored.stream), id);
      if (!snapshot || (yield* readSession(stored.stream))?.private) continue;
      found.set(id, { snapshot, at: locationOf(stored), branches: [session.name] });
      for (const [path, file] of (yield* readTree(snapshot)).files) {
        if (!file) continue;
        (staysHome(path) ? keptBack : paths).add(path);
        if (!scanned.has(file.hash)) yield* noteSecrets([yield* readContent(path, file)]);
        scanned.add(file.hash);
      }
    }
  }
  yield* noteSecrets(paths);
  return { remote, snapshots: [...found.values()], paths, keptBack };
});

/** It holds no digest of unmasked bytes, no time, and nothing of what git ignores here. */
const parcelOf = Effect.fnUntraced(function* (snapshot: Snapshot, masks: number): Step<Parcel> {
  const [tree, masking, digest] = [yield* readTree(snapshot), yield* maskingAt(masks), yield* Digest];
  const contents = new Map<string, Uint8Array>();
  const files: Array<[string, KeptFile | null]> = [];
  const skipped = tree.skipped
    .filter(([, reason]) => reason !== "ignored")
    .map(([path, reason]): [string, SkipReason] => [masking.text(path), reason]);
  for (const [path, file] of tree.files) {
    if (staysHome(path) || masking.text(path) !== path) skipped.push([masking.text(path), "secret"]);
    else if (!file) files.push([path, null]);
    else {
      const bytes = masking.bytes(yield* readContent(path, file));
      const hash = digest.of(bytes);
      contents.set(hash, bytes);
      files.push([path, { hash, mode: file.mode, masked: file.masked || hash !== file.hash || undefined }]);
    }
  }
  return { id: snapshot.id, manifest: toBytes(`${JSON.stringify({ head: tree.head, files, skipped })}\n`), contents };
});

/** Sends the planned snapshots whose turns have left, and returns how many. `stayed` names the sessions that did not. */
export const pushCode = Effect.fnUntraced(function* (
  { remote, snapshots }: CodePlan,
  stayed: ReadonlySet<string>,
): Step<number> {
  const leaving = yield* Effect.filter(snapshots, ({ at, branches }) =>
    Effect.map(
      readSession(at.stream),
      (session) =>
        session !== undefined &&
        !session.private &&
        at.version <= publishedCount(session) &&
        branches.some((branch) => !stayed.has(branch)),
    ),
  );
  if (leaving.length === 0) return 0;
  const [masks, time] = [yield* maskVersion, yield* Clock.currentTimeMillis];
  // Noted first: it is safer for `redact` to warn of a push that failed than to miss one.
  for (const { snapshot } of leaving) {
    const [tree, { stream, id, root }] = [yield* readTree(snapshot), snapshot];
    const sent = { files: tree.files.filter(([path]) => !staysHome(path)), skipped: [] };
    yield* appendSnapshot(stream, { kind: "sent", id: `sent ${id}`, root, since: time, time, masks }, sent);
  }
  const parcels = leaving.map(({ snapshot }) => parcelOf(snapshot, masks));
  yield* (yield* CodeRemote).send(remote.url, parcels);
  return leaving.length;
});

/** Anyone who can push may have written it. */
const isSound = ({ files }: Tree, hashes: ReadonlySet<string>): boolean =>
  files.filter(([, file]) => file).length <= caps.files &&
  files.every(([path, file]) => isTreePath(path) && (!file || hashes.has(file.hash)));

/** Takes in a turn's snapshot from the first remote that has it. */
export const fetchSnapshot = Effect.fnUntraced(function* (stream: string, { id, turns, time }: Entry): Step<void> {
  const [remotes, digest] = [yield* CodeRemote, yield* Digest];
  for (const { name, url } of yield* listRemotes) {
    if (!(yield* remotes.list(url)).has(id)) continue;
    const { manifest, contents } = yield* remotes.fetch(url, id);
    const tree = parseJson(toText(manifest));
    if (!Schema.is(Tree)(tree) || !isSound(tree, new Set(Array.from(contents.values(), (bytes) => digest.of(bytes))))) {
      return yield* new IntegrityRefusal({
        message: `What ${name} holds as the code of turn ${turns} is no snapshot.`,
      });
    }
    const { keep, flush } = contentKeeper();
    yield* Effect.andThen(Effect.forEach(contents.values(), keep), flush);
    return yield* appendSnapshot(stream, { kind: "fetched", id, turn: turns, root: "", since: time, time }, tree);
  }
});
