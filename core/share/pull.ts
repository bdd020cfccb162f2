import * as Effect from "effect/Effect";
import type { AgitError, IntegrityRefusal, Precondition } from "../errors.ts";
import { readMain } from "../files/main-log.ts";
import { takeMainLocked } from "../files/main.ts";
import { retryOnConflict } from "../log/codec.ts";
import type { Progress } from "../projection/project.ts";
import { Repository } from "../projection/repository.ts";
import { catchUpFully, fetchBranches, listRemote, pruneLater, type Sharing } from "./contact.ts";
import { type Entered, enterChains } from "./enter.ts";
import { currentHoldings } from "./holdings.ts";
import { reconcile } from "./publication.ts";
import { type Intake, planIntake } from "./intake.ts";
import type { Tips } from "./objects.ts";
import type { Remote } from "./remotes.ts";

type Step<A> = Effect.fn.Return<A, AgitError, Sharing>;

interface PulledMain {
  readonly moved: boolean;
  /** Why the checkout still lags: it has edits that advancing would overwrite. */
  readonly blocked?: string | undefined;
  /** Why the remote's `main` was not taken. The sessions were, all the same. */
  readonly failure?: Precondition | IntegrityRefusal | undefined;
}

export interface Pulled extends Entered, Pick<Intake, "refused" | "forgotten"> {
  readonly main: PulledMain;
}

const pullMain = Effect.fnUntraced(function* (tip: string | undefined): Step<PulledMain> {
  const before = (yield* readMain).head;
  if (tip === undefined || tip === before) return { moved: false };
  return yield* takeMainLocked(tip).pipe(
    Effect.map(({ head, blocked }) => ({ moved: head !== before, blocked })),
    Effect.catchTag(["Precondition", "IntegrityRefusal"], (failure) => Effect.succeed({ moved: false, failure })),
  );
});

/** The tips that proved to be forgotten sessions, so that their bytes are not fetched again. */
const declinedNote = "declined";

export interface PullOptions {
  readonly onProgress?: Progress | undefined;
  /** The remote's branches, if they were just listed and found to be an agent's. Each contact may ask for a password. */
  readonly listed?: Tips | undefined;
}

const attempt = Effect.fnUntraced(function* (remote: Remote, { onProgress, listed }: PullOptions): Step<Pulled> {
  const repository = yield* Repository;
  const masks = yield* catchUpFully;
  const tips = listed ?? (yield* listRemote(remote)).tips;
  const declined = new Set((yield* repository.readNote(declinedNote))?.split("\n"));
  const wanted = new Map([...tips].filter(([, tip]) => !declined.has(tip)));
  const { head } = yield* readMain;
  const before = yield* currentHoldings;
  const unknown = [...wanted].filter(([, tip]) => !before.places.has(tip) && tip !== head);
  yield* fetchBranches(remote, unknown);

  const main = yield* pullMain(tips.get("main"));
  // A fetch takes a while, and hooks go on recording.
  const holdings = unknown.length > 0 ? yield* currentHoldings : before;
  const intake = yield* planIntake(holdings, wanted);
  // What the new entries rest on is frozen before they are appended, and they themselves after.
  yield* reconcile(holdings, remote, tips, masks);
  const entered = yield* enterChains(intake, onProgress);
  if (entered.gains.length > 0) yield* reconcile(yield* currentHoldings, remote, tips, masks);

  for (const branch of intake.forgotten) declined.add(tips.get(branch) ?? "");
  if (intake.forgotten.length > 0) {
    yield* pruneLater;
    yield* repository.writeNote(declinedNote, [...declined].join("\n"));
  }
  yield* catchUpFully;
  const forgotten = [...tips].filter(([, tip]) => declined.has(tip)).map(([branch]) => branch);
  return { ...entered, main, refused: intake.refused, forgotten };
}, retryOnConflict);

/** Takes in every sound branch of a remote. Nothing local is lost: a session that is in a branch's way is renamed. */
export const pull = (remote: Remote, options: PullOptions = {}): Effect.Effect<Pulled, AgitError, Sharing> =>
  Repository.use((repository) => repository.locked(attempt(remote, options)));
