// A commit that a remote holds must never change. So a push freezes its entries before it sends them, as `pending`,
// and the next look at the remote confirms those that arrived and thaws the rest.
import * as Effect from "effect/Effect";
import * as Equal from "effect/Equal";
import type { AgitError } from "../errors.ts";
import { retryOnConflict } from "../log/codec.ts";
import type { EventStore } from "../log/event-store.ts";
import { readLedger, readOverall, writeLedger, writeOverall } from "../projection/ledger.ts";
import { type Publication, readSession, saveSession, type SessionRecord } from "../sessions/session.ts";
import type { Location } from "../sessions/stored-entry.ts";
import type { Sharing } from "./contact.ts";
import type { Holdings } from "./holdings.ts";
import { ownObjects, type Tips } from "./objects.ts";
import type { Remote } from "./remotes.ts";

type Publications = ReadonlyArray<Publication>;

/** How many of a session's own entries are known to have reached a remote. */
export const publishedCount = ({ published = [] }: SessionRecord): number =>
  published.findLast(({ pending }) => pending === undefined)?.version ?? 0;

const change = Effect.fnUntraced(function* (
  stream: string,
  next: (published: Publications) => Publications,
): Effect.fn.Return<void, AgitError, EventStore> {
  const session = yield* readSession(stream);
  if (!session) return;
  const published = next(session.published ?? []);
  if (Equal.equals(published, session.published ?? [])) return;
  yield* saveSession({ ...session, published: published.length > 0 ? published : undefined });
}, retryOnConflict);

/** Freezes a stream up to an entry, with the masks that its commits were made with. */
export const freeze = (
  { stream, version }: Location,
  masks: number,
  to: Remote,
): Effect.Effect<void, AgitError, EventStore> =>
  change(stream, (published) =>
    (published.at(-1)?.version ?? 0) >= version ? published : [...published, { version, masks, pending: to.url }],
  );

/** The records once it is certain that the remote at `url` holds exactly the first `held` entries. */
const settled = (published: Publications, held: number, masks: number, url: string): Publications => {
  const later = published.filter(({ version }) => version > held);
  const arrived = published
    .filter(({ version }) => version <= held)
    .map((each) => ({ version: each.version, masks: each.masks }));
  const isCovered = held === (arrived.at(-1)?.version ?? 0) || (later[0] && later[0].pending === undefined);
  if (!isCovered) arrived.push({ version: held, masks: later[0]?.masks ?? masks });
  const distinct = arrived.filter((each, index) => each.masks !== arrived[index + 1]?.masks);
  return [...distinct, ...later.slice(0, later.findLastIndex(({ pending }) => pending !== url) + 1)];
};

/**
 * Freezes whatever the remote's branches rest on, and thaws what was meant for it and is not there. The caller holds
 * the repository's lock, and `masks` is from `catchUpFully`.
 */
export const reconcile = Effect.fnUntraced(function* (
  { byStream }: Holdings,
  { url }: Remote,
  tips: Tips,
  masks: number,
): Effect.fn.Return<void, AgitError, Sharing> {
  const open = [...byStream.values()].filter(({ session, commits }) => commits.length > publishedCount(session));
  const unsent = yield* (yield* ownObjects).ancestry(
    open.flatMap(({ commits }) => commits.slice(-1)),
    tips.values(),
  );
  for (const { session, commits } of open) {
    const held = commits.findLastIndex((commit) => !unsent.has(commit)) + 1;
    const lost = session.published?.find(({ version, pending }) => pending === url && version > held);
    const ledger = lost && (yield* readLedger(session.stream));
    if (lost && ledger) {
      // Masks that came while these entries were frozen have not been applied to them.
      const overall = yield* readOverall;
      yield* writeLedger(session.stream, { ...ledger, masks: Math.min(ledger.masks, lost.masks) });
      yield* writeOverall({ ...overall, masks: Math.min(overall.masks, lost.masks) });
    }
    if (lost || held > 0) yield* change(session.stream, (published) => settled(published, held, masks, url));
  }
});
