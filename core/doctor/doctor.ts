import * as Effect from "effect/Effect";
import type { AgitError } from "../errors.ts";
import { keptRepository } from "../projection/keeper.ts";
import { Repository } from "../projection/repository.ts";
import { type Checking, checkGit, lossesSeenByGit } from "./check-git.ts";
import { checkLog, type LogReport } from "./check-log.ts";
import { type Finding, inGit } from "./finding.ts";

export interface Report extends LogReport {
  /** Git was compared with the log, which takes a sound log and undamaged objects. */
  readonly compared: boolean;
  /** Git's own objects or refs are damaged. */
  readonly gitDamaged: boolean;
}

/** `checkAgent` for a caller that holds the repository's lock. */
export const checkLocked: Effect.Effect<Report, AgitError, Checking> = Effect.gen(function* () {
  const [damage, log] = yield* Effect.all([(yield* keptRepository).damage, checkLog], { concurrency: 2 });
  const reported = new Set(log.findings.flatMap(({ loss, stream }) => (loss ? [stream] : [])));
  const findings: Array<Finding> = [
    ...log.findings,
    ...(yield* lossesSeenByGit).filter(({ stream }) => !reported.has(stream)),
  ];
  if (damage !== undefined) findings.push(inGit((yield* Repository).path, `it is damaged: ${damage}`));
  const compared = findings.length === 0;
  return { ...log, findings: compared ? yield* checkGit : findings, compared, gitDamaged: damage !== undefined };
});

/** Checks the log, and git against it. It changes nothing, except that git catches up as it does for any command. */
export const checkAgent: Effect.Effect<Report, AgitError, Checking> = Repository.use(({ locked }) =>
  locked(checkLocked),
);
