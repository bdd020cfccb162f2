import * as Effect from "effect/Effect";
import { type AgitError, StoreError } from "../errors.ts";
import type { Writing } from "../sessions/append.ts";
import { entryAt } from "../sessions/line.ts";
import { readSession, type Session } from "../sessions/session.ts";
import { type Location, readEntries, type StoredEntry } from "../sessions/stored-entry.ts";
import { hideName } from "./branch-name.ts";
import { commitAt, type Ledger, projectedCount, readLedger } from "./ledger.ts";
import { type Commit, type Repository, rootCommit } from "./repository.ts";

type Step<A> = Effect.fn.Return<A, AgitError, Writing | Repository>;

/** The places of an entry's parents, first parent first. */
export const parentLocations = ({ entry, links, stream, version }: StoredEntry, session: Session): Array<Location> => {
  const first = version > 1 ? { stream, version: version - 1 } : session.base;
  const others = entry.parents.slice(1).map((id) => links?.[id] ?? { stream: `session/${id}`, version: 1 });
  return first ? [first, ...others] : [];
};

/** A session, and how much of it git has. */
export interface Branch {
  session: Session;
  ledger: Ledger | undefined;
  /** Where each of its planned commits stands in the backlog. */
  positions: Array<number>;
}

/** The entries that git lacks, each after its parents. */
export interface Backlog {
  readonly branches: Map<string, Branch>;
  planned: Array<{ readonly stored: StoredEntry; readonly session: Session; readonly parents: Commit["parents"] }>;
}

export const emptyBacklog = (): Backlog => ({ branches: new Map(), planned: [] });

/** Undefined for a stream whose session the log does not have. */
export const branchOf = Effect.fnUntraced(function* ({ branches }: Backlog, stream: string): Step<Branch | undefined> {
  const session = branches.has(stream) ? undefined : yield* readSession(stream);
  if (session) branches.set(stream, { session, ledger: yield* readLedger(stream), positions: [] });
  return branches.get(stream);
});

/** Plans a stream up to an entry, and returns that entry's commit, or its position in the backlog. */
export const planUpTo: (
  backlog: Backlog,
  end: Location,
) => Effect.Effect<string | number, AgitError, Writing | Repository> = Effect.fnUntraced(function* (
  backlog: Backlog,
  { stream, version }: Location,
): Step<string | number> {
  const branch = yield* branchOf(backlog, stream);
  if (!branch) {
    return yield* new StoreError({ message: `${stream} is missing from the log.`, fix: "agit doctor --repair" });
  }
  const projected = projectedCount(branch.ledger);
  const from = projected + branch.positions.length + 1;
  if (from === 1) branch.session = yield* hideName(branch.session);
  for (const stored of from > version ? [] : yield* readEntries(stream, { from, to: version })) {
    const parents: Array<string | number> = [];
    for (const parent of parentLocations(stored, branch.session)) parents.push(yield* planUpTo(backlog, parent));
    if (parents.length === 0) parents.push(stored.entry.inherits ?? rootCommit);
    branch.positions.push(backlog.planned.push({ stored, session: branch.session, parents }) - 1);
  }
  const found = commitAt(branch.ledger, version) ?? branch.positions[version - projected - 1];
  return found ?? (yield* Effect.as(entryAt({ stream, version }), rootCommit));
});
