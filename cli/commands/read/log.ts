import * as Effect from "effect/Effect";
import * as Stream from "effect/Stream";
import { inAgent } from "../../../core/agents/agents.ts";
import { inWorkTree } from "../../../core/code/checkout.ts";
import type { AgitError } from "../../../core/errors.ts";
import { type LogRow, mainLog, sessionLog } from "../../../core/export/history.ts";
import { agentOf, withRef } from "../../../core/refs/resolve.ts";
import { parseRef } from "../../../core/refs/syntax.ts";
import { defineCommand } from "../../shell/command.ts";
import { GlobalFlags } from "../../shell/global-flags.ts";
import { limitFlag, optionalArgument } from "../../shell/params.ts";
import { isoTime, relativeTime } from "../../terminal/format.ts";
import { Output } from "../../terminal/output.ts";
import { truncate } from "../../terminal/table.ts";
import { cyan, dim, type Text, yellow } from "../../terminal/text.ts";

const jumpWords = { rewind: "after a rewind", undo: "after a rewind", compaction: "compacted" } as const;

const rowText = ({ kind, turn, commit, subject, time, jumps = [] }: LogRow): Text => {
  const notes = [...new Set(jumps.map((jump) => jumpWords[jump]))];
  return [
    turn === undefined ? dim(kind.padStart(6)) : cyan(`#${turn}`.padStart(6)),
    "  ",
    yellow(commit.slice(0, 8)),
    dim(`  ${(time > 0 ? relativeTime(time) : "").padEnd(14)}  `),
    kind === "turn" && notes.length > 0 ? dim(`(${notes.join(", ")}) `) : "",
    kind === "tail" || kind === "copy" ? dim(subject) : subject,
  ];
};

/** Clients write a little after most turns, so a row for each would double the list and say nothing. */
const isNoise = ({ kind }: LogRow): boolean => kind === "tail";

const print = Effect.fnUntraced(function* <R>(
  entries: Stream.Stream<LogRow, AgitError, R>,
  limit: number | undefined,
): Effect.fn.Return<void, AgitError, R | Output | GlobalFlags> {
  const [output, { verbose }] = [yield* Output, yield* GlobalFlags];
  const rows = verbose || output.json ? entries : Stream.filter(entries, (row) => !isNoise(row));
  yield* output.list(limit === undefined ? rows : Stream.take(rows, limit), {
    json: (row) => ({ ...row, time: isoTime(row.time) }),
    text: (row) => truncate(rowText(row), output.columns),
    empty: limit === 0 ? "" : "It has no turns. -v lists its other entries.",
  });
});

export const command = defineCommand({
  params: {
    ref: optionalArgument("ref", "A session, or a range of its turns; by default the code branch"),
    limit: limitFlag("entries"),
  },
  examples: [
    ["agit log --limit 3", "The latest commits of this branch that have thoughts or turns behind them"],
    ["agit log @", "The current session, newest first"],
    ["agit log exp#4..#9", "Six of its turns"],
  ],
  dryRun: "read-only",
  run: Effect.fnUntraced(function* ({ ref: given, limit }) {
    // A folder that is no repository has no code branch to tell of.
    if (given === undefined && (yield* inWorkTree)) {
      return yield* (yield* Effect.promise(() => import("../reasoning/story.ts"))).printStory(limit);
    }
    const ref = given ?? "@";
    const parsed = yield* parseRef(ref);
    if (parsed.branch === "main" && (parsed.turn ?? parsed.path) === undefined)
      return yield* inAgent(yield* agentOf(parsed), print(mainLog, limit));
    return yield* withRef(ref, (resolved) => print(sessionLog(resolved), limit));
  }),
});
