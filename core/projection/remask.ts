import * as Effect from "effect/Effect";
import type { AgitError } from "../errors.ts";
import { EventStore } from "../log/event-store.ts";
import { type Masking, masking, readMaskLog } from "../secrets/masks.ts";
import { Secrets } from "../secrets/secrets.ts";
import { readSession, type Session, sessionStreams } from "../sessions/session.ts";
import { readEntries, readParts, type StoredEntry } from "../sessions/stored-entry.ts";
import { hideName } from "./branch-name.ts";
import { maskEntry } from "./commit.ts";
import { cutLedger, type Ledger, projectedCount, readLedger } from "./ledger.ts";
import { parentLocations } from "./backlog.ts";
import { type Projecting, publishedWith, withdraw } from "./write.ts";

type Step<A> = Effect.fn.Return<A, AgitError, Projecting>;

/** Finds the values whose standing changed between two versions of the mask stream. */
const changedMasks = Effect.fnUntraced(function* (since: number, until: number): Step<Masking> {
  const records = yield* readMaskLog({ from: since + 1, to: until });
  const masks = records.map((record) => (record.kind === "allowed" ? { rule: "x", value: record.value } : record.mask));
  return masking(yield* Secrets, masks);
});

/** Whether a masking changes an entry, or else what is left of the entry after an `earlier` one. */
export const isTouched = Effect.fnUntraced(function* (
  stored: StoredEntry,
  changed: Masking,
  earlier?: Masking,
): Step<boolean> {
  const entry = earlier ? maskEntry(stored.entry, earlier) : stored.entry;
  if (JSON.stringify(maskEntry(entry, changed)) !== JSON.stringify(entry)) return true;
  const parts = (yield* readParts(stored)).map(({ bytes }) => earlier?.bytes(bytes) ?? bytes);
  return parts.some((bytes) => changed.bytes(bytes) !== bytes);
});

interface Projected {
  readonly session: Session;
  readonly ledger: Ledger;
  /** Those of its projected entries that have a parent in another stream. */
  readonly joints: ReadonlyArray<StoredEntry>;
  /** How many of its commits still stand. */
  sound: number;
}

/** A commit whose parent changes, changes too. */
const spread = (all: ReadonlyMap<string, Projected>): void => {
  const falls = (joint: StoredEntry, session: Session): boolean =>
    parentLocations(joint, session).some(({ stream, version }) => version > (all.get(stream)?.sound ?? Infinity));
  for (let moved = true; moved;) {
    moved = false;
    for (const each of all.values()) {
      const joint = each.joints.find((entry) => entry.version <= each.sound && falls(entry, each.session));
      if (joint) [each.sound, moved] = [joint.version - 1, true];
    }
  }
};

/**
 * Withdraws the unpublished commits and names that the masks from `checked` to `current` would change, and says
 * whether there were any. It reads all unpublished history, so no hook waits for it.
 */
export const withdrawUnmasked = Effect.fnUntraced(function* (checked: number, current: number): Step<boolean> {
  const all = new Map<string, Projected>();
  const maskings = new Map<number, Masking>();
  for (const stream of sessionStreams((yield* (yield* EventStore).changes()).streams)) {
    const [session, ledger] = [yield* readSession(stream), yield* readLedger(stream)];
    if (!session || !ledger) continue;
    const since = Math.max(checked, ledger.masks);
    const entries = yield* readEntries(stream, { to: projectedCount(ledger) });
    const joints = entries.filter(({ version, entry }) => version === 1 || entry.parents.length > 1);
    const projected = { session, ledger, joints, sound: entries.length };
    all.set(stream, projected);
    if (since >= current) continue;
    const changed = maskings.get(since) ?? (yield* changedMasks(since, current));
    maskings.set(since, changed);
    for (const stored of entries) {
      const frozen = stored.fetched || publishedWith(session, stored.version) !== undefined;
      if (frozen || !(yield* isTouched(stored, changed))) continue;
      projected.sound = stored.version - 1;
      break;
    }
    yield* hideName(session);
  }
  spread(all);
  const stale = [...all].filter(([, { ledger, sound }]) => sound < projectedCount(ledger));
  yield* withdraw(
    new Map(
      stale.map(([stream, { ledger, sound }]) => [stream, [ledger, { ...cutLedger(ledger, sound), masks: current }]]),
    ),
  );
  return stale.length > 0;
});
