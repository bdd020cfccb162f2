// A turn as a conversation, for the page and for an exported file alike.
import type { Event } from "../../../core/events/event.ts";
import { resultsByCall } from "../../../core/events/pairs.ts";
import type { ShownEvent, ShownTurn } from "../../../core/export/conversation.ts";
import type { Standing } from "../../../core/view/standing.ts";
import { isWorthReading, untagged } from "../../render/conversation.ts";
import { count } from "../../terminal/format.ts";
import { preformatted } from "../html/code.ts";
import { el, type Html } from "../html/html.ts";
import { markdown } from "../html/markdown.ts";
import { callParts, type Clip, fold, gistOf } from "./call.ts";
import { badge, dotted } from "./parts.ts";

/** What differs between the places where a conversation is shown. */
export interface Setting {
  href(ref: string): string;
  time(time: number): Html;
  /** Characters of one text; the event's own page has the rest. */
  readonly longest: number;
  /** No mask reaches into a picture, so a file that may be passed on has none. */
  readonly images: boolean;
  /** The ref of the event that was asked for. It is shown open and whole. */
  readonly chosen?: string | undefined;
}

/** The id of a turn's or an event's element. */
export const anchorOf = (ref: string): string => `at-${ref.slice(ref.lastIndexOf("#") + 1)}`;

const numberOf = ({ ref }: ShownEvent): number => Number(ref.slice(ref.lastIndexOf(".") + 1));

const clipFor =
  ({ ref }: ShownEvent, { longest, chosen, href }: Setting): Clip =>
  (text, show) =>
    ref === chosen || text.length <= longest
      ? show(text)
      : [
          show(text.slice(0, longest)),
          el("p", "", el("a", { href: href(ref) }, `Show ${count(text.length - longest, "more character")}`)),
        ];

const imagesOf = ({ event }: ShownEvent, setting: Setting): Html =>
  ("images" in event ? (event.images ?? []) : []).map(({ mediaType, base64 }) =>
    setting.images && /^image\/(?:png|jpeg|gif|webp)$/.test(mediaType)
      ? el("img", { src: `data:${mediaType};base64,${base64}`, alt: "An image from the session" })
      : el("p", "soft", "[an image, left out]"),
  );

const resultHtml = (shown: ShownEvent, setting: Setting, id?: string): Html => {
  const text = "text" in shown.event ? shown.event.text : "";
  const images = "images" in shown.event && shown.event.images?.length;
  const output = text ? clipFor(shown, setting)(text, preformatted) : !images && el("p", "soft", "No output");
  return el("div", { class: "result", id }, output, imagesOf(shown, setting));
};

const failure = (shown: ShownEvent | undefined): Html =>
  shown?.event.kind === "result" && shown.event.failed && badge("failed", "bad");

/** People paste logs and code, whose spacing markdown would lose, so only a prompt with a fence is taken for it. */
const typed = (text: string): Html => (text.includes("```") ? markdown(text) : el("div", "typed", text.trim()));

const foldLabels = { thinking: "Thinking", summary: "Compacted", context: "Context" } as const;

const content = (shown: ShownEvent, result: ShownEvent | undefined, setting: Setting): Html => {
  const { event } = shown;
  const clip = clipFor(shown, setting);
  const open = setting.chosen !== undefined && [shown.ref, result?.ref].includes(setting.chosen);
  switch (event.kind) {
    case "prompt":
      return [clip(event.text, typed), imagesOf(shown, setting)];
    case "call": {
      const call = callParts(event, clip);
      const answer = result && resultHtml(result, setting, anchorOf(result.ref));
      return fold(event.tool, [call.gist, failure(result)], open, call.content, answer);
    }
    case "result":
      return fold("Result", [gistOf(event.text), failure(shown)], open, resultHtml(shown, setting));
    case "thinking":
    case "summary":
      return fold(foldLabels[event.kind], gistOf(event.text.replaceAll("**", "")), open, clip(event.text, markdown));
    case "context":
      return fold(foldLabels.context, gistOf(untagged(event.text)), open, clip(event.text, preformatted));
    case "interrupt":
      return "Interrupted";
    case "error":
      return clip(event.text, typed);
    default:
      return clip(event.text, markdown);
  }
};

const isEvent = (event: ShownEvent["event"]): event is Event => !event.kind.startsWith("merge_");

const unfolded: ReadonlySet<string> = new Set(["prompt", "reply", "interrupt", "error"]);

/** Each call holds its result. `missing` are the numbers of events that the VIEW lacks. */
export const eventsHtml = (
  events: ReadonlyArray<ShownEvent>,
  setting: Setting,
  missing?: ReadonlySet<number>,
): Html => {
  const listed = events.filter((each) => isEvent(each.event) && (isWorthReading(each) || each.ref === setting.chosen));
  const results = resultsByCall(listed.map(({ event }) => event).filter(isEvent));
  const answers = new Set(results.values());
  return listed.map((shown, index) => {
    if (answers.has(index)) return undefined;
    const { ref, event } = shown;
    const result = listed[results.get(index) ?? -1];
    const chosen = setting.chosen !== undefined && [ref, result?.ref].includes(setting.chosen);
    return el(
      "div",
      {
        id: anchorOf(ref),
        class: `event ${unfolded.has(event.kind) ? event.kind : "folded"}${chosen ? " chosen" : ""}`,
      },
      el(
        "a",
        { class: "number", href: setting.href(ref), title: ref, "aria-label": `${event.kind} ${ref}` },
        `.${numberOf(shown)}`,
      ),
      missing?.has(numberOf(shown)) && badge("not in the VIEW", "warn"),
      content(shown, result, setting),
    );
  });
};

const isGone = (standing: Standing | undefined): boolean =>
  standing !== undefined && standing.missing.size === standing.events;

export const standingBadge = (standing: Standing): Html => {
  if (standing.reverted) return badge("reverted", "bad");
  if (isGone(standing)) return badge("not in the VIEW", "warn");
  return badge(`${standing.events - standing.missing.size} of ${standing.events} events in the VIEW`, "warn");
};

export const turnHtml = (turn: ShownTurn, setting: Setting, standing?: Standing, footer?: Html): Html =>
  el(
    "article",
    { class: isGone(standing) ? "turn gone" : "turn", id: anchorOf(turn.ref) },
    el(
      "header",
      "",
      el("h2", "", el("a", { href: setting.href(turn.ref), title: turn.ref }, `Turn ${turn.turn}`)),
      el("span", "", dotted(turn.runtime, turn.model, setting.time(turn.time))),
      standing && standingBadge(standing),
    ),
    eventsHtml(turn.events, setting, isGone(standing) ? undefined : standing?.missing),
    footer && el("footer", "", footer),
  );
