import * as Arr from "effect/Array";
import * as Effect from "effect/Effect";
import * as Iterable from "effect/Iterable";
import * as Stream from "effect/Stream";
import { findProjectAgent, inAgent } from "../../../core/agents/agents.ts";
import { Home } from "../../../core/agents/home.ts";
import { shownPages } from "../../../core/agents/overview.ts";
import { catchUpProject } from "../../../core/record/watchlist.ts";
import type { SessionSummary } from "../../../core/sessions/catalog.ts";
import { defineCommand } from "../../shell/command.ts";
import { limitFlag, optionalArgument, toggle } from "../../shell/params.ts";
import { count, isoTime, relativeTime } from "../../terminal/format.ts";
import { Output } from "../../terminal/output.ts";
import { padEnd, truncate, widthOf } from "../../terminal/table.ts";
import { cyan, dim } from "../../terminal/text.ts";

interface Row {
  readonly agent: string;
  readonly session: SessionSummary;
}

/** A longer name pushes its own row out, and not everyone's. */
const widestName = 52;

export const command = defineCommand({
  params: {
    agent: optionalArgument("agent", "owner/name; by default this project's"),
    all: toggle("all", "List every agent's sessions"),
    empty: toggle("empty", "Also list transcripts that hold no turn"),
    limit: limitFlag("sessions"),
  },
  examples: [
    ["agit sessions", "List this project's sessions, latest first"],
    ["agit sessions --all --limit 10", "The latest ten on this machine"],
  ],
  dryRun: "read-only",
  run: Effect.fnUntraced(function* ({ agent, all, empty, limit }) {
    const output = yield* Output;
    yield* catchUpProject;
    const agents = all ? yield* (yield* Home).agents : Arr.fromNullishOr(agent ?? (yield* findProjectAgent));
    const lists = yield* Effect.forEach(agents, (name) =>
      Effect.map(
        inAgent(name, shownPages(empty)),
        Iterable.map((page) => page.map((session): Row => ({ agent: name, session }))),
      ),
    );
    const pages = all
      ? [lists.flatMap((list) => [...list].flat()).toSorted((a, b) => b.session.time - a.session.time)]
      : (lists[0] ?? []);
    const nameOf = (row: Row): string => (all || agent ? `${row.agent}@` : "") + row.session.name;
    // The column is as wide as the first page needs, so that it prints before the rest is read.
    let width = 0;
    const measure = (page: ReadonlyArray<Row>): void => {
      for (const row of width === 0 ? page.slice(0, limit) : [])
        width = Math.max(width, Math.min(widthOf(nameOf(row)), all ? Infinity : widestName));
    };
    const rows = Stream.fromIterable(pages, { chunkSize: 1 }).pipe(
      Stream.tap((page) => Effect.sync(() => measure(page))),
      Stream.flattenIterable,
    );
    const now = Date.now();
    yield* output.list(limit === undefined ? rows : Stream.take(rows, limit), {
      json: ({ agent: owner, session: { name, runtime, nativeId, title, turns, time, cwd } }) => ({
        ref: `${owner}@${name}`,
        runtime: runtime || null,
        nativeId: nativeId || null,
        title,
        turns,
        time: isoTime(time),
        cwd: cwd || null,
      }),
      text: (row) => {
        const { runtime, turns, time, title, began } = row.session;
        const about = `  ${runtime.padEnd(11)}  ${count(turns, "turn").padStart(9)}  ${relativeTime(time, now).padEnd(14)}  `;
        const line = [cyan(padEnd(nameOf(row), width)), dim(began === "fork" ? `${about}(fork) ` : about), title];
        return output.columns === Infinity ? line : truncate(line, output.columns);
      },
      empty:
        "No sessions here yet. `agit import` brings in this project's, and `agit sessions --all` lists every project's.",
    });
  }),
});
