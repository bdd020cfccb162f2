import * as Argument from "effect/cli/Argument";
import * as Flag from "effect/cli/Flag";
import * as Effect from "effect/Effect";
import { shellWord } from "../../../adapters/runtimes/hooks/hook-entries.ts";
import { Failure, InvalidInput } from "../../../core/errors.ts";
import { formatRef } from "../../../core/refs/syntax.ts";
import { resume, type Resumption, settleResumed } from "../../../core/resume/resume.ts";
import { noteIfUnhooked } from "../../render/hooks.ts";
import { settlementWarnings, turnsGained } from "../../render/settlement.ts";
import { defineCommand } from "../../shell/command.ts";
import { QuietExit } from "../../shell/failure.ts";
import { argument, optionalArgument, optionalFlag, toggle } from "../../shell/params.ts";
import { byteSize, count } from "../../terminal/format.ts";
import { launch } from "../../terminal/launch.ts";
import { Output } from "../../terminal/output.ts";
import { cyan } from "../../terminal/text.ts";

const describe = Effect.fnUntraced(function* ({ from, session, client, baseline }: Resumption) {
  const output = yield* Output;
  if (session.stream !== from.session.stream) {
    yield* output.note([
      "Forked ",
      cyan(formatRef({ branch: from.branch, turn: from.turn })),
      " as ",
      cyan(session.name),
    ]);
  }
  yield* output.note([
    cyan(session.name),
    baseline
      ? `: its VIEW is now a new ${client.label} session (${byteSize(baseline.bytes)})`
      : `: ${client.label} has this VIEW, and goes on in its own session`,
  ]);
  const dropped = Object.entries(baseline?.dropped ?? {}).map(([things, amount]) =>
    count(amount, things.replace(/ies$/, "y").replace(/s\b/, ""), things),
  );
  if (dropped.length > 0) yield* output.note(`Dropped, since ${client.label} cannot take them: ${dropped.join(", ")}`);
  if (from.inFlight && session.stream === from.session.stream) {
    yield* output.warn(`The last turn of ${from.branch} had not ended, so a client may still be working on it.`);
  }
});

export const command = defineCommand({
  description:
    "The client goes on in its own file while that equals the VIEW. Otherwise the VIEW is written as a new session of this folder. Either way, new turns are booked on the same branch.",
  params: {
    ref: optionalArgument("ref", "A session, or a turn to fork at; by default @"),
    extra: Argument.variadic(argument("argument", "After --, more arguments for the client")),
    runtime: optionalFlag("as", "RUNTIME", "The client to go on in; by default the session's last"),
    branch: optionalFlag("branch", "NAME", "Go on in a fork of this name").pipe(Flag.withAlias("b")),
    stay: toggle("no-launch", "Print the client's command, and do not run it; --json implies it"),
  },
  examples: [
    ["agit resume exp", "Go on with the context as it is now"],
    ["agit resume @ --as codex", "Carry the current session over to Codex"],
    ["agit resume exp#3 -b retry", "Fork at turn 3, and go on there"],
  ],
  run: Effect.fnUntraced(function* ({ ref = "@", extra, runtime, branch, stay }) {
    const output = yield* Output;
    // A client takes a stray word for a prompt, and acts on it.
    if (extra.length > 0 && !process.argv.includes("--")) {
      return yield* new InvalidInput({
        message: `resume takes one ref, and ${extra[0]} is a second.`,
        fix: "Choose the client with --as, and put its own arguments after --.",
      });
    }
    const resumption = yield* resume(ref, { runtime, branch });
    const { from, session, client, native, baseline } = resumption;
    const argv = [...client.resumeCommand(native.nativeId), ...extra];
    const line = argv.map(shellWord).join(" ");
    yield* describe(resumption);
    if (stay || output.json) {
      yield* noteIfUnhooked([client]);
      const json = {
        ref: `${from.agent}@${session.name}`,
        runtime: client.name,
        nativeId: native.nativeId,
        path: native.transcripts.at(-1)?.path,
        command: line,
        argv,
        materialized: baseline !== undefined,
        baseline_bytes: baseline?.bytes,
        baseline_hash: baseline?.hash,
        dropped: baseline?.dropped ?? {},
      };
      return yield* output.result(json, line);
    }
    const code = yield* Effect.mapError(launch(argv), (cause) => {
      const why = cause.code === "ENOENT" ? `${argv[0]} is not on PATH` : cause.message;
      return new Failure({
        message: `Could not start ${client.label}: ${why}.`,
        fix: `The session is ready: ${line}`,
        cause,
      });
    });
    const settlement = yield* settleResumed(resumption);
    if (settlement) yield* Effect.forEach(settlementWarnings(settlement), output.warn);
    if (settlement?.newTurns)
      yield* output.note([cyan(settlement.session?.name ?? session.name), ": ", turnsGained(settlement)]);
    if (code !== 0) return yield* new QuietExit({ code });
  }),
});
