// The page of any ref: a session, a range, a turn, an event or a file.
import * as Effect from "effect/Effect";
import * as Stream from "effect/Stream";
import { inAgent } from "../../../core/agents/agents.ts";
import { recordedTurns, type ShownTurn } from "../../../core/export/conversation.ts";
import { readFileAt } from "../../../core/export/file.ts";
import { toText } from "../../../core/log/bytes.ts";
import { agentOf, locate } from "../../../core/refs/resolve.ts";
import { formatRef, parseRef } from "../../../core/refs/syntax.ts";
import { currentMasking } from "../../../core/secrets/masks.ts";
import { standingsOf } from "../../../core/view/standing.ts";
import { count } from "../../terminal/format.ts";
import { address, addressIn, sessionAddress } from "../address.ts";
import { preformatted } from "../html/code.ts";
import { el, type Html } from "../html/html.ts";
import { markdown } from "../html/markdown.ts";
import { anchorOf, turnHtml } from "../render/conversation.ts";
import { paged, windowAt, within } from "../render/frame.ts";
import { nothing } from "../render/parts.ts";
import { commitsOfTurn } from "./commits.ts";
import type { Handler } from "./handler.ts";
import { logPage } from "./log.ts";
import { type Opened, type Section, sessionPage, settingIn } from "./session.ts";

const turnsPerPage = 20;
const eventsPerPage = 400;

const turnsSection: Section = Effect.fnUntraced(function* (ref, query) {
  const { agent, branch, whole } = ref;
  if (ref.turns === 0) return nothing("This session has no turns yet.");
  const window = windowAt(query.get("from") ?? ref.turn, turnsPerPage, ref.until ?? ref.turns);
  const range = yield* locate({ turn: window.from, until: window.to }, ref);
  const turns = yield* Stream.runCollect(recordedTurns(range));
  const standings = yield* standingsOf(
    whole,
    turns.map(({ turn }) => turn),
  );
  const shortened = (turn: ShownTurn): Html => {
    const more = turn.events.length - eventsPerPage;
    const href = address("show", { ref: formatRef({ agent, branch, turn: turn.turn }), from: eventsPerPage + 1 });
    const footer = more > 0 && el("a", { href }, `Show ${count(more, "more event")}`);
    return turnHtml(
      { ...turn, events: turn.events.slice(0, eventsPerPage) },
      settingIn(agent),
      standings.get(turn.turn),
      footer,
    );
  };
  return paged(window, "Turns", "show", { ref: formatRef(ref) }, turns.map(shortened));
});

const neighbours = ({ agent, branch, turns }: Opened, { turn, ref }: ShownTurn): Html => {
  const step = (label: string, to: number, rel: string): Html =>
    el("a", { href: addressIn(agent, formatRef({ branch, turn: to })), rel, accesskey: rel[0] }, label);
  const from = turn - ((turn - 1) % turnsPerPage);
  return el(
    "nav",
    { class: "pager", "aria-label": "Turns" },
    turn > 1 && step("Previous turn", turn - 1, "prev"),
    turn < turns && step("Next turn", turn + 1, "next"),
    el("a", { href: `${sessionAddress("show", { agent, branch }, { from })}#${anchorOf(ref)}` }, "In its conversation"),
  );
};

const turnSection: Section = Effect.fnUntraced(function* (ref, query) {
  const { agent, branch, event } = ref;
  // Asking for the event alone fails if the turn has no such event.
  const [asked] = yield* Stream.runCollect(recordedTurns(ref));
  const [turn] = event === undefined ? [asked] : yield* Stream.runCollect(recordedTurns({ ...ref, event: undefined }));
  if (!turn) return undefined;
  const from = event === undefined ? query.get("from") : event - ((event - 1) % eventsPerPage);
  const window = windowAt(from, eventsPerPage, turn.events.length);
  const setting = settingIn(agent, event === undefined ? undefined : asked?.events[0]?.ref);
  const standing = (yield* standingsOf(ref.whole, [turn.turn])).get(turn.turn);
  const shown = turnHtml({ ...turn, events: within(turn.events, window) }, setting, standing);
  return [
    neighbours(ref, turn),
    paged(window, "Events", "show", { ref: formatRef({ agent, branch, turn: turn.turn }) }, shown),
    yield* commitsOfTurn(ref),
  ];
});

const conversationPage = sessionPage("show", (ref, query) =>
  (ref.turn === undefined || ref.until !== undefined ? turnsSection : turnSection)(ref, query),
);

export const showPage: Handler = Effect.fnUntraced(function* (query) {
  const { path, ...ref } = yield* parseRef(query.get("ref") ?? "@");
  if (path === undefined) return yield* (ref.branch === "main" ? logPage : conversationPage)(query);
  const agent = yield* agentOf(ref);
  const text = (yield* inAgent(agent, currentMasking)).text(toText(yield* readFileAt({ ...ref, path })));
  const title = formatRef({ ...ref, agent: undefined, path });
  const file = path.endsWith(".md") ? el("div", "card padded", markdown(text)) : preformatted(text);
  return { title, agent, content: [el("h1", "", title), file] };
});
