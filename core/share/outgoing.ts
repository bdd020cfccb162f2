import * as Effect from "effect/Effect";
import type { AgitError } from "../errors.ts";
import type { Session } from "../sessions/session.ts";
import type { Location } from "../sessions/stored-entry.ts";
import type { Sharing } from "./contact.ts";
import { commitOfPlace, type Holding, type Holdings, liesOn } from "./holdings.ts";
import type { Stretch } from "./inspect.ts";
import { ownObjects, type Tips } from "./objects.ts";
import { publishedCount } from "./publication.ts";

/** Why a branch stays. */
export interface Withheld {
  readonly branch: string;
  /**
   * `behind`: the remote's branch has moved. `diverged`: so has this one. `private` and `secret`: it rests on a session
   * that is private, or that was frozen with a value which has been masked since. `rejected`: the remote said no.
   */
  readonly reason: "behind" | "diverged" | "private" | "secret" | "rejected";
  /** The session at fault, or the remote's words. */
  readonly detail?: string | undefined;
}

export interface Outgoing {
  readonly branches: ReadonlyArray<{ readonly session: Session; readonly end: Location; readonly tip: string }>;
  /** All that leaves: of those branches, and of the sessions that they rest on. */
  readonly stretches: ReadonlyArray<Stretch>;
  /** The commits of shared files that leave under them. */
  readonly inherited: ReadonlyArray<string>;
  readonly withheld: ReadonlyArray<Withheld>;
}

/** Whether the remote's branch of this name is this session. */
export const isSeen = (holdings: Holdings, holding: Holding, tips: Tips): boolean => {
  const place = holdings.places.get(tips.get(holding.session.name) ?? "");
  return place !== undefined && liesOn(holdings, holding, place);
};

/** What a push of these sessions' ends would send. `exposed` gives, by stream, the first entry that may not leave. */
export const findOutgoing = Effect.fnUntraced(function* (
  holdings: Holdings,
  ends: ReadonlyArray<Location>,
  tips: Tips,
  exposed: ReadonlyMap<string, number>,
): Effect.fn.Return<Outgoing, AgitError, Sharing> {
  const withheld: Array<Withheld> = [];
  const taken = new Set([...tips.keys()].map((name) => name.toLowerCase()));
  const moving = ends.flatMap((end) => {
    const [holding, tip] = [holdings.byStream.get(end.stream), commitOfPlace(holdings, end)];
    if (!holding || !tip || tips.get(holding.session.name) === tip) return [];
    const { session } = holding;
    if (!taken.has(session.name.toLowerCase()) || isSeen(holdings, holding, tips)) return [{ session, end, tip }];
    withheld.push({ branch: session.name, reason: end.version > publishedCount(session) ? "diverged" : "behind" });
    return [];
  });

  const unsent = yield* (yield* ownObjects).ancestry(
    moving.map(({ tip }) => tip),
    tips.values(),
  );
  const barred = new Map<string, Omit<Withheld, "branch">>();
  for (const [commit, parents] of unsent) {
    const { stream = "", version = 0 } = holdings.places.get(commit) ?? {};
    const session = holdings.byStream.get(stream)?.session;
    const reason = session?.private ? "private" : version >= (exposed.get(stream) ?? Infinity) ? "secret" : undefined;
    const bar = reason
      ? ({ reason, detail: session?.name } as const)
      : parents.map((parent) => barred.get(parent)).find(Boolean);
    if (bar) barred.set(commit, bar);
  }
  const branches = moving.filter(({ session, tip }) => {
    const bar = session.private ? ({ reason: "private", detail: session.name } as const) : barred.get(tip);
    if (bar) withheld.push({ branch: session.name, ...bar });
    return !bar;
  });

  const stretches = new Map<string, Stretch>();
  const inherited: Array<string> = [];
  const leaving = new Set(branches.map(({ tip }) => tip));
  for (const commit of leaving) {
    const parents = unsent.get(commit);
    if (!parents) continue;
    for (const parent of parents) leaving.add(parent);
    const { stream = "", version = 0 } = holdings.places.get(commit) ?? {};
    const session = holdings.byStream.get(stream)?.session;
    const { from = version, to = version } = stretches.get(stream) ?? {};
    if (session) stretches.set(stream, { session, from: Math.min(from, version), to: Math.max(to, version) });
    else inherited.push(commit);
  }
  return { branches, stretches: [...stretches.values()], inherited, withheld };
});
