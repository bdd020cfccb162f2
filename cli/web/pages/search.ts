import * as Effect from "effect/Effect";
import { type Hit, localRef } from "../../../core/search/hits.ts";
import { passageKinds } from "../../../core/search/passages.ts";
import { search } from "../../../core/search/search.ts";
import { address, addressIn, type Query } from "../address.ts";
import { el, type Html } from "../html/html.ts";
import { hidden } from "../render/frame.ts";
import { about, badge, type Row, rows, when } from "../render/parts.ts";
import { agentIn, type Handler } from "./handler.ts";
import { overviewPage } from "./overview.ts";

const hitsPerPage = 25;

const hitAddress = ({ agent, ref, kind }: Hit): string | undefined => {
  if (kind !== "thought") return addressIn(agent, ref);
  return ref === "pending" ? undefined : address("commit", { agent, id: ref });
};

const hitRow = (hit: Hit, withAgent: boolean): Row => ({
  title: hit.subject || localRef(hit),
  href: hitAddress(hit),
  below: [
    el(
      "div",
      "snippet",
      hit.snippet.map(({ text, matched }) => (matched ? el("mark", "", text) : text)),
    ),
    about(el("span", "mono", withAgent ? hit.ref : localRef(hit)), hit.runtime),
  ],
  aside: [hit.subAgent && badge("sub-agent"), badge(hit.kind), when(hit.time)],
});

const filters = (asked: Query): Html => {
  const field = (name: string, label: string, type: string = "text"): Html =>
    el("input", { type, name, value: asked[name], placeholder: label, "aria-label": label });
  return el(
    "form",
    { class: "filters", action: address("search") },
    hidden({ agent: asked["agent"] }),
    field("q", 'Words, "a phrase" or a prefix*', "search"),
    el(
      "select",
      { name: "in", "aria-label": "Kind of text" },
      el("option", { value: "" }, "anywhere"),
      passageKinds.map((kind) => el("option", { selected: kind === asked["in"] }, kind)),
    ),
    field("file", "File or folder"),
    field("since", "Since, such as 3d"),
    field("runtime", "Runtime"),
    el("button", "", "Search"),
  );
};

export const searchPage: Handler = Effect.fnUntraced(function* (query) {
  const agent = query.has("agent") ? yield* agentIn(query) : undefined;
  const [q = "", kind, file, since, runtime] = ["q", "in", "file", "since", "runtime"].map(
    (name) => query.get(name)?.trim() || undefined,
  );
  const asked = { agent, q, in: kind, file, since, runtime };
  if (q === "") return overviewPage(agent, "search", filters(asked));
  const offset = Math.max(0, Math.trunc(Number(query.get("skip"))) || 0);
  const request = {
    query: q,
    agent,
    all: !agent,
    in: passageKinds.filter((each) => each === kind),
    file,
    since,
    runtime,
  };
  const step = (label: string, skip: number, rel: string): Html =>
    el("a", { href: address("search", { ...asked, skip }), rel, accesskey: rel[0] }, label);
  const wider = agent && [
    " ",
    el("a", { href: address("search", { ...asked, agent: undefined }) }, "Search every agent"),
  ];
  const results = yield* search({ ...request, offset, limit: hitsPerPage }).pipe(
    Effect.map(({ hits, more, unreadable }): Html => [
      unreadable.map(({ agent: name, problem }) => about(`${name} was not searched: ${problem}`)),
      rows(
        hits.map((hit) => hitRow(hit, !agent)),
        ["No hits.", wider],
      ),
      el(
        "p",
        "pager",
        offset > 0 && step("Previous", Math.max(0, offset - hitsPerPage), "prev"),
        more && step("Next", offset + hitsPerPage, "next"),
      ),
    ]),
    // The form stays, so that a mistyped filter can be mended.
    Effect.catchTag("InvalidInput", ({ message, fix }) => Effect.succeed(rows([], [message, " ", fix]))),
  );
  return overviewPage(agent, "search", [filters(asked), results]);
});
