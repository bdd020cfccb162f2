import * as Effect from "effect/Effect";
import { type AgitError, Precondition } from "../errors.ts";
import { readMain } from "../files/main-log.ts";
import { syncMainLocked } from "../files/main.ts";
import { refuseSecrets, secretsOnMain } from "../files/secrets.ts";
import { Repository, rootCommit } from "../projection/repository.ts";
import { maskingAt, maskVersion } from "../secrets/masks.ts";
import { readSession, type Session } from "../sessions/session.ts";
import type { Location } from "../sessions/stored-entry.ts";
import { catchUpFully, fetchBranches, listRemote, pruneLater, type Sharing } from "./contact.ts";
import { currentHoldings, type Holdings } from "./holdings.ts";
import { inspect, type Inspected } from "./inspect.ts";
import { ownObjects, type Tips } from "./objects.ts";
import { findOutgoing, isSeen, type Outgoing, type Withheld } from "./outgoing.ts";
import { freeze, reconcile } from "./publication.ts";
import type { Remote } from "./remotes.ts";
import { isOffered } from "./status.ts";
import { Transport } from "./transport.ts";

type Step<A> = Effect.fn.Return<A, AgitError, Sharing>;

export interface Leaving extends Inspected {
  /** The remote has not seen this session before. */
  readonly isNew: boolean;
  /** It leaves only as the history of another, and gets no branch. */
  readonly asHistory: boolean;
}

/** What a push would send. */
export interface PushPlan extends Pick<Outgoing, "branches" | "withheld"> {
  readonly remote: Remote;
  readonly remoteTips: Tips;
  readonly masks: number;
  readonly leaving: ReadonlyArray<Leaving>;
  /** Set when the remote's `main` would move, with the number of commits that it lacks. */
  readonly main: { readonly tip: string; readonly commits: number } | undefined;
}

/** Looks at the remote, and settles what an earlier push left open. */
const survey = Effect.fnUntraced(function* (remote: Remote): Step<{ tips: Tips; holdings: Holdings }> {
  const masks = yield* catchUpFully;
  const { tips, absent } = yield* listRemote(remote);
  const holdings = yield* currentHoldings;
  const inDoubt = [...holdings.byStream.values()].some(({ session }) =>
    session.published?.some(({ pending }) => pending === remote.url),
  );
  // Only the commits themselves tell whether others have built on what was sent.
  if (inDoubt) yield* fetchBranches(remote, absent);
  yield* reconcile(holdings, remote, tips, masks);
  if (inDoubt && absent.size > 0) yield* Effect.andThen(pruneLater, catchUpFully);
  yield* fetchBranches(
    remote,
    [...absent].filter(([branch]) => branch === "main"),
  );
  return { tips, holdings };
});

const planMain = Effect.fnUntraced(function* (
  theirs: string | undefined,
  inherited: ReadonlyArray<string>,
): Step<Pick<PushPlan, "main" | "withheld">> {
  const objects = yield* ownObjects;
  const { head } = yield* readMain;
  const known = theirs ?? rootCommit;
  const commits = head === known ? 0 : (yield* objects.ancestry([head], [known])).size;
  const diverged = commits > 0 && (yield* objects.ancestry([known], [head])).size > 0;
  const leaving = [...inherited, ...(commits > 0 && !diverged ? [head] : [])].filter((commit) => commit !== rootCommit);
  if (leaving.length > 0) {
    yield* refuseSecrets(
      yield* secretsOnMain(leaving, [known, rootCommit]),
      "Nothing was pushed. Take it out of main's history with git, in `agit path`, and forget the sessions begun since.",
    );
  }
  if (diverged) return { main: undefined, withheld: [{ branch: "main", reason: "diverged" }] };
  return { main: commits > 0 || theirs === undefined ? { tip: head, commits } : undefined, withheld: [] };
});

/** Scans what would leave until that finds nothing more, since each new mask changes the commits. */
const planFor = Effect.fnUntraced(function* (
  remote: Remote,
  remoteTips: Tips,
  ends: ReadonlyArray<Location>,
): Step<PushPlan> {
  let exposed = new Map<string, number>();
  for (;;) {
    const masks = yield* catchUpFully;
    const holdings = yield* currentHoldings;
    const today = yield* maskingAt(masks);
    const { branches, stretches, inherited, withheld } = yield* findOutgoing(holdings, ends, remoteTips, exposed);
    const inspected = yield* Effect.forEach(stretches, (stretch) => inspect(stretch, today));
    const found = inspected.flatMap(({ session, exposesAt }) =>
      exposesAt ? [[session.stream, exposesAt] as const] : [],
    );
    exposed = new Map([...exposed, ...found]);
    if (found.length > 0 || masks !== (yield* maskVersion)) continue;
    const named = new Set(branches.map(({ end }) => end.stream));
    const leaving = inspected.map((each) => {
      const holding = holdings.byStream.get(each.session.stream);
      const isNew = !(holding && isSeen(holdings, holding, remoteTips));
      return { ...each, isNew, asHistory: !named.has(each.session.stream) };
    });
    const files = yield* planMain(remoteTips.get("main"), inherited);
    return {
      remote,
      remoteTips,
      masks,
      branches,
      leaving,
      main: files.main,
      withheld: [...withheld, ...files.withheld],
    };
  }
});

/** Finds what a push of these sessions, or of all, would send. Nothing leaves. `main` always goes along. */
export const planPush = Effect.fnUntraced(function* (remote: Remote, chosen?: ReadonlyArray<Session>): Step<PushPlan> {
  const kept = chosen?.find((session) => session.private);
  if (kept) {
    return yield* new Precondition({ message: `${kept.name} is private.`, fix: `agit private ${kept.name} --undo` });
  }
  const named = chosen && new Set(chosen.map(({ stream }) => stream));
  const plan = Effect.gen(function* () {
    yield* syncMainLocked;
    const { tips, holdings } = yield* survey(remote);
    const ends: Array<Location> = [];
    for (const { session, length, commits } of holdings.byStream.values()) {
      if (commits.length === length && commits.at(-1) === tips.get(session.name)) continue;
      const goes = named ? named.has(session.stream) : yield* isOffered(session);
      if (goes) ends.push({ stream: session.stream, version: length });
    }
    return yield* planFor(remote, tips, ends);
  });
  return yield* (yield* Repository).locked(plan);
});

export interface Pushed {
  /** The branches that moved. */
  readonly tips: Tips;
  readonly withheld: ReadonlyArray<Withheld>;
}

/** The plan as it stands now: a person may have taken a while to agree to it. It never grows. */
const refreshed = Effect.fnUntraced(function* (plan: PushPlan): Step<PushPlan> {
  const masks = yield* catchUpFully;
  const changed = yield* Effect.filter([...plan.leaving, ...plan.branches], ({ session }) =>
    Effect.map(readSession(session.stream), (now) => now?.version !== session.version),
  );
  if (changed.length === 0 && masks === plan.masks) return plan;
  const next = yield* planFor(
    plan.remote,
    plan.remoteTips,
    plan.branches.map(({ end }) => end),
  );
  const withheld = [...plan.withheld, ...next.withheld.filter(({ branch }) => branch !== "main")];
  return { ...next, main: next.main && plan.main, withheld };
});

const send = Effect.fnUntraced(function* (approved: PushPlan): Step<Pushed> {
  const { remote, remoteTips, masks, branches, leaving, main, withheld } = yield* refreshed(approved);
  const tips = new Map([
    ...(main ? [["main", main.tip] as const] : []),
    ...branches.map(({ session, tip }) => [session.name, tip] as const),
  ]);
  if (tips.size === 0) return { tips, withheld };
  for (const { session, to } of leaving) yield* freeze({ stream: session.stream, version: to }, masks, remote);
  const rejections = yield* (yield* Transport).push(remote.url, (yield* Repository).path, tips).pipe(
    // If the remote cannot say what arrived, the entries stay frozen until it can.
    Effect.tapError(() => Effect.ignore(survey(remote))),
  );
  for (const branch of rejections.keys()) tips.delete(branch);
  yield* reconcile(yield* currentHoldings, remote, new Map([...remoteTips, ...tips]), masks);
  const rejected = Array.from(rejections, ([branch, detail]): Withheld =>
    /^\[rejected\] \((?:fetch first|non-fast-forward)/.test(detail)
      ? { branch, reason: "diverged" }
      : { branch, reason: "rejected", detail },
  );
  return { tips, withheld: [...withheld, ...rejected] };
});

/** Sends what was planned, and no turn that was recorded since. */
export const push = (plan: PushPlan): Effect.Effect<Pushed, AgitError, Sharing> =>
  Repository.use((repository) => repository.locked(send(plan)));
