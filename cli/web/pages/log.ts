// What was recorded, and what a resumed session sees of it.
import * as Arr from "effect/Array";
import * as Effect from "effect/Effect";
import * as Stream from "effect/Stream";
import { inAgent } from "../../../core/agents/agents.ts";
import { shownView } from "../../../core/export/conversation.ts";
import { type LogRow, mainLog, sessionLog } from "../../../core/export/history.ts";
import { outlineOf, partOfView, standingsOf } from "../../../core/view/standing.ts";
import { agentOf } from "../../../core/refs/resolve.ts";
import { formatRef, parseRef } from "../../../core/refs/syntax.ts";
import type { Line } from "../../../core/sessions/line.ts";
import { addressIn } from "../address.ts";
import { el, type Html } from "../html/html.ts";
import { markdown } from "../html/markdown.ts";
import { eventsHtml, standingBadge } from "../render/conversation.ts";
import { paged, windowAt, within } from "../render/frame.ts";
import { about, badge, nothing, type Row, rows, when } from "../render/parts.ts";
import type { Handler } from "./handler.ts";
import { sessionPage, settingIn } from "./session.ts";

const entriesPerPage = 50;
const partsPerPage = 20;

const jumpWords = { rewind: "after a rewind", undo: "after a rewind", compaction: "compacted here" } as const;

const entryRow = ({ kind, turn, subject, commit, time, jumps = [] }: LogRow, standing?: Html): Row => ({
  lead: turn === undefined ? kind : `#${turn}`,
  title: subject,
  aside: [jumps.map((jump) => badge(jumpWords[jump])), standing, el("span", "mono", commit.slice(0, 8)), when(time)],
});

const lengthOf = (line: Line): number => line.reduce((sum, { version }) => sum + version, 0);

/** The line that ends after so many of its entries. */
const firstOf = (line: Line, length: number): Line =>
  line
    .map(({ stream, version }, index) => ({
      stream,
      version: Math.min(version, length - lengthOf(line.slice(0, index))),
    }))
    .filter(({ version }) => version > 0);

const sessionLogPage = sessionPage(
  "log",
  Effect.fnUntraced(function* (ref, query) {
    const { agent, branch, line } = ref;
    const window = windowAt(query.get("from"), entriesPerPage, lengthOf(line));
    const log = sessionLog({ ...ref, line: firstOf(line, window.total - window.from + 1), until: undefined });
    const entries = yield* Stream.runCollect(Stream.take(log, entriesPerPage));
    const standings = yield* standingsOf(
      line,
      entries.flatMap(({ turn }) => turn ?? []),
    );
    const listed = entries.map((entry) => {
      if (entry.turn === undefined) return entryRow(entry);
      const standing = standings.get(entry.turn);
      const href = addressIn(agent, formatRef({ branch, turn: entry.turn }));
      return { ...entryRow(entry, standing ? standingBadge(standing) : badge("in the VIEW", "good")), href };
    });
    return [
      about("All that was recorded, newest first, and how much of it a resumed session sees."),
      paged(window, "Entries", "log", { ref: formatRef(ref) }, rows(listed, "No entries.")),
    ];
  }),
);

export const logPage: Handler = Effect.fnUntraced(function* (query) {
  const ref = yield* parseRef(query.get("ref") ?? "@");
  if (ref.branch !== "main") return yield* sessionLogPage(query);
  const agent = yield* agentOf(ref);
  const entries = yield* inAgent(agent, Stream.runCollect(mainLog));
  const window = windowAt(query.get("from"), entriesPerPage, entries.length);
  const listed = rows(
    within(entries, window).map((entry) => entryRow(entry)),
    "No commits.",
  );
  const history = paged(window, "Commits", "log", { ref: `${agent}@main` }, listed);
  return { title: "main", agent, content: [el("h1", "", "main"), about("The history of the shared files."), history] };
});

const turnOf = ({ ref }: { readonly ref: string }): string => ref.replace(/(#\d+)\.\d+$/, "$1");

export const viewPage: Handler = sessionPage(
  "view",
  Effect.fnUntraced(function* (ref, query) {
    const outline = yield* outlineOf(ref.line);
    const window = windowAt(query.get("from"), partsPerPage, outline.untouched + outline.plan.items.length);
    const plan = yield* partOfView(ref.line, outline, window.from, window.to);
    const events = yield* Stream.runCollect(shownView(ref, plan));
    const groups = Arr.isArrayNonEmpty(events)
      ? Arr.groupWith(events, (a, b) => a.turn !== undefined && turnOf(a) === turnOf(b))
      : [];
    const setting = settingIn(ref.agent);
    const parts = groups.map((group) => {
      const [first] = group;
      if (first.event.kind === "merge_summary")
        return el("div", "seam", el("strong", "", "Merge summary"), markdown(first.event.text));
      if (first.event.kind === "merge_start" || first.event.kind === "merge_end")
        return el("p", "seam soft", first.event.text);
      const heading = el("h2", "", el("a", { href: setting.href(turnOf(first)) }, turnOf(first)));
      return el("article", "turn", el("header", "", heading), eventsHtml(group, setting));
    });
    const empty = window.total > partsPerPage ? "These turns were reverted." : "The VIEW is empty.";
    return [
      about("What a resumed session sees, after compactions, rewinds, reverts, picks and merges."),
      paged(window, "Parts", "view", { ref: formatRef(ref) }, parts.length > 0 ? parts : nothing(empty)),
    ];
  }),
);
