import { existsSync } from "node:fs";
import { resolve } from "node:path";
import * as Cause from "effect/Cause";
import * as Argument from "effect/cli/Argument";
import * as Effect from "effect/Effect";
import * as Result from "effect/Result";
import { type AgitError, Failure, InvalidInput } from "../../../core/errors.ts";
import { type Imported, importSessions, type ImportSource } from "../../../core/record/import.ts";
import { gainsText, isTurnless, leftOverNotes, newTurnsOf, turnlessWarning } from "../../render/import.ts";
import { settlementJson, settlementWarnings } from "../../render/settlement.ts";
import { defineCommand } from "../../shell/command.ts";
import { explain, QuietExit } from "../../shell/failure.ts";
import { GlobalFlags } from "../../shell/global-flags.ts";
import { argument, optionalFlag, toggle } from "../../shell/params.ts";
import { fold } from "../../terminal/fold.ts";
import { count } from "../../terminal/format.ts";
import { Output } from "../../terminal/output.ts";

const sourceOf = (named: ReadonlyArray<string>, all: boolean): ImportSource =>
  named.length === 0
    ? { kind: all ? "all" : "project" }
    : {
        kind: "named",
        paths: named.filter((word) => existsSync(word)).map((path) => resolve(path)),
        ids: named.filter((word) => !existsSync(word)),
      };

const pathOf = ({ native }: Imported): string => native.transcripts.at(-1)?.path ?? native.nativeId;

export const command = defineCommand({
  description: "With no argument it takes this project's sessions. Importing twice adds nothing.",
  params: {
    named: Argument.variadic(argument("source", "A transcript, a folder of them, or a session's id")),
    all: toggle("all", "Take every project's sessions, each into its own agent"),
    into: optionalFlag("into", "REF", "The branch, or owner/name@branch, for one session"),
    fork: toggle("fork", "Save a rewritten transcript as a new branch"),
  },
  examples: [
    ["agit import --all", "Record everything that the clients have kept"],
    ["agit import session.jsonl --into acme/shop@checkout", "Record one file under a name"],
  ],
  run: Effect.fnUntraced(function* ({ named, all, into, fork }) {
    const [output, { verbose }] = [yield* Output, yield* GlobalFlags];
    if (all && named.length > 0) return yield* new InvalidInput({ message: "--all takes no files or ids." });
    const report = yield* importSessions({
      source: sourceOf(named, all),
      into,
      fork,
      onProgress: (stage, done, total) =>
        output.progress({
          label: stage === "reading" ? "Reading" : "Committing",
          done,
          total,
          detail: `${done}/${total}`,
        }),
    });

    const done = report.sessions.flatMap((each) =>
      Result.isSuccess(each.outcome) ? [{ ...each.outcome.success, native: each.native, path: pathOf(each) }] : [],
    );
    // In a folder, what is no transcript is only worth a warning. A file that was asked for by name is an error.
    const asked = new Set(named.map((word) => resolve(word)));
    const refused = report.skipped.filter(({ path, reason }) => reason === "unreadable" || asked.has(path));
    const failures: Array<AgitError> = [
      ...report.sessions.flatMap(({ outcome }) => (Result.isFailure(outcome) ? [outcome.failure] : [])),
      ...refused.filter(({ reason }) => reason !== "empty").map(({ message }) => new Failure({ message })),
      ...report.failures,
    ];
    const [first] = failures;
    if (first && failures.length === 1 && done.length === 0) return yield* first;

    const passedOver = report.skipped.filter((each) => (each.reason === "empty") === refused.includes(each));
    const turnless = done.filter(isTurnless);
    // Clients leave many files with no turn, so only one that was asked for is worth a warning.
    const pointedOut = turnless.filter(({ path }) => verbose || asked.has(path));
    const warnings = fold(
      [
        ...done.flatMap(settlementWarnings),
        ...passedOver.map(({ message }) => message),
        ...done
          .filter(({ forgotten }) => forgotten && named.length > 0)
          .map(({ path }) => `${path} holds a forgotten session, and was left out.`),
        ...pointedOut.map(turnlessWarning),
      ],
      verbose,
    );
    yield* Effect.forEach(warnings.listed, output.warn);
    yield* Effect.forEach(warnings.more, output.note);

    const nothing =
      report.sessions.length > 0
        ? `Nothing new in ${count(report.sessions.length, "session")}.`
        : `No sessions found${named.length === 0 && !all ? " for this project; --all takes every project's" : ""}.`;
    const errors = failures.map((error) => explain(Cause.fail(error)));
    const error = errors[0] && {
      ...errors[0],
      code: errors.every(({ code }) => code === errors[0]?.code) ? errors[0].code : 1,
    };
    yield* output.result(
      {
        newTurns: newTurnsOf(done),
        sessions: done.map((each) => ({
          ...settlementJson(each.agent, each),
          runtime: each.native.runtime,
          nativeId: each.native.nativeId,
          path: each.path,
        })),
        skipped: report.skipped,
        errors,
        error,
      },
      () => gainsText(done, verbose) ?? nothing,
    );
    if (!output.json) yield* Effect.forEach(leftOverNotes(done, pointedOut), output.note);
    yield* Effect.forEach(errors, output.failure);
    if (error) return yield* new QuietExit(error);
  }),
});
