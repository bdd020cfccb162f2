// The pages about all agents, and about one.
import * as Effect from "effect/Effect";
import { inAgent } from "../../../core/agents/agents.ts";
import { Home } from "../../../core/agents/home.ts";
import { listAgents, shownSessions } from "../../../core/agents/overview.ts";
import { IndexProgress } from "../../../core/links/work-index.ts";
import { readStats } from "../../../core/stats/stats.ts";
import { count } from "../../terminal/format.ts";
import { address, addressIn, type Route } from "../address.ts";
import { el, type Html } from "../html/html.ts";
import { type Page, paged, tabs, windowAt, within } from "../render/frame.ts";
import { about, badge, rows, when } from "../render/parts.ts";
import { statsHtml } from "../render/stats.ts";
import { agentIn, type Handler } from "./handler.ts";

const rowsPerPage = 100;

const homeTabs = [
  ["agents", "Agents"],
  ["stats", "Stats"],
  ["search", "Search"],
] as const;
const agentTabs = [
  ["sessions", "Sessions"],
  ["graph", "Forks and merges"],
  ["stats", "Stats"],
  ["search", "Search"],
] as const;

/** A page of an agent or, with none, of this machine. */
export const overviewPage = (agent: string | undefined, route: Route, content: Html): Page => {
  const title = agent ?? "All agents";
  return {
    title,
    agent,
    content: [el("h1", "", title), tabs(agent ? agentTabs : homeTabs, route, { agent }), content],
  };
};

const importHint = [
  "Nothing has been recorded yet. ",
  el("code", "", "agit import"),
  " brings in a project's sessions.",
];

export const agentsPage: Handler = Effect.fnUntraced(function* (query) {
  const agents = (yield* listAgents).toSorted((a, b) => b.time - a.time);
  const window = windowAt(query.get("from"), rowsPerPage, agents.length);
  const listed = within(agents, window).map(({ name, sessions, time, projects, problem }) => ({
    title: name,
    href: address("sessions", { agent: name }),
    below: about(...projects, problem),
    aside: [problem ? badge("unreadable", "bad") : count(sessions, "session"), time > 0 && when(time)],
  }));
  return overviewPage(undefined, "agents", paged(window, "Agents", "agents", {}, rows(listed, importHint)));
});

export const sessionsPage: Handler = Effect.fnUntraced(function* (query) {
  const agent = yield* agentIn(query);
  const sessions = yield* inAgent(agent, shownSessions());
  const window = windowAt(query.get("from"), rowsPerPage, sessions.length);
  const listed = within(sessions, window).map(({ name, title, runtime, turns, time, began }) => ({
    title: title || name,
    href: addressIn(agent, name),
    below: about(el("span", "mono", name), runtime, count(turns, "turn")),
    aside: [began === "fork" && badge("fork"), when(time)],
  }));
  return overviewPage(agent, "sessions", paged(window, "Sessions", "sessions", { agent }, rows(listed, importHint)));
});

export const statsPage: Handler = Effect.fnUntraced(function* (query) {
  const agent = query.has("agent") ? yield* agentIn(query) : undefined;
  const stats = yield* readStats(agent ? [agent] : yield* (yield* Home).agents, { onProgress: yield* IndexProgress });
  return overviewPage(agent, "stats", statsHtml(stats));
});
