import * as Effect from "effect/Effect";
import * as Schema from "effect/Schema";
import * as Stream from "effect/Stream";
import { inAgent } from "../../core/agents/agents.ts";
import { recordedTurns, type ShownTurn } from "../../core/export/conversation.ts";
import { readFileAt } from "../../core/export/file.ts";
import { toText } from "../../core/log/bytes.ts";
import { agentOf, withRef } from "../../core/refs/resolve.ts";
import { parseRef } from "../../core/refs/syntax.ts";
import { type Hit, snippetText } from "../../core/search/hits.ts";
import { passageKinds } from "../../core/search/passages.ts";
import { search } from "../../core/search/search.ts";
import { currentMasking } from "../../core/secrets/masks.ts";
import { turnText } from "../render/conversation.ts";
import { hitHeading } from "../render/search.ts";
import { relativeTime } from "../terminal/format.ts";
import type { Text } from "../terminal/text.ts";
import { pageOf } from "./page.ts";
import { flag, page, type ServedTool, text, tool } from "./tool.ts";

/** So many fit a page, in any script. */
const hitsPerPage = 8;

const searchTool = tool(
  {
    name: "search",
    description:
      "Search the recorded history of coding sessions in this project, from any client: prompts, replies, tool calls, " +
      "their output, and recorded thoughts. Use it before debugging an error or designing something, to learn whether " +
      "it came up before and what was decided. Returns the best hits, one for each turn, as refs with snippets. Read " +
      "one with `show`, or with `why` if its ref is a commit.",
    input: Schema.Struct({
      query: text(
        'A few distinctive words, all of which one message must have. "Double quotes" make a phrase, and a final * a ' +
          "prefix. Case and punctuation do not matter, so names, paths and error text can be pasted",
      ),
      all: flag("Search every project on this machine"),
      in: Schema.optionalKey(
        Schema.Array(Schema.Literals(passageKinds)).annotate({ description: "Only these kinds of text" }),
      ),
      file: Schema.optionalKey(text("Only turns that read or changed this file or folder")),
      since: Schema.optionalKey(text("A date or an age: 2026-03-01, 3d, 2w")),
      runtime: Schema.optionalKey(text("Only one client's turns, such as claude-code or codex")),
      page,
    }),
  },
  ({ page: number = 1, ...filters }) =>
    Effect.gen(function* () {
      const request = { ...filters, limit: hitsPerPage, offset: (number - 1) * hitsPerPage };
      const exact = yield* search(request);
      // Models often ask in whole sentences.
      const any =
        exact.hits.length === 0 &&
        /\s/.test(request.query) &&
        (number === 1 || (yield* search(filters)).hits.length === 0);
      const { hits, more, unreadable } = any ? yield* search({ ...request, any }) : exact;
      if (hits.length === 0 && number > 1) return `There is no page ${number}.`;
      const hitText = (hit: Hit): Text => [
        hitHeading(hit, request.all ?? false, relativeTime(hit.time)),
        "\n",
        snippetText(hit, "**"),
      ];
      const paragraphs = [
        any && hits.length > 0 ? "No message has all of these words. These have some:" : "",
        ...hits.map(hitText),
        hits.length > 0 ? "" : `No hits${request.all ? "" : " in this project; `all` searches every project"}.`,
        more ? `[More: call again with page ${number + 1}.]` : "",
        ...unreadable.map(({ agent }) => `${agent} could not be searched.`),
      ];
      return yield* pageOf(Stream.fromIterable(paragraphs.filter((each) => each !== "")));
    }),
);

const qualified = (turn: ShownTurn, prefix: string): ShownTurn => ({
  ...turn,
  ref: prefix + turn.ref,
  events: turn.events.map((event) => ({ ...event, ref: prefix + event.ref })),
});

const showTool = tool(
  {
    name: "show",
    description:
      "Read recorded history by its ref. A turn is a prompt and all that followed it, with long tool output cut short; " +
      "a single event comes whole. To see how a search hit such as fix-cart#12.3 was resolved, ask for its turn, fix-cart#12.",
    input: Schema.Struct({
      ref: text(
        "A session (fix-cart), a turn (fix-cart#12, or fix-cart#-1 for the latest), a range (fix-cart#4..#9), an event " +
          "(fix-cart#12.3) or a shared file (main:AGENTS.md). owner/name@ before it names another project, and @ alone " +
          "is this project's live or latest session",
      ),
      full: flag("Give all of each tool's input and output"),
      page,
    }),
  },
  (input) =>
    Effect.gen(function* () {
      const { path, ...place } = yield* parseRef(input.ref);
      if (path !== undefined) {
        const content = toText(yield* readFileAt({ ...place, path }));
        const masking = yield* inAgent(yield* agentOf(place), currentMasking);
        return yield* pageOf(Stream.make(masking.text(content)), input.page, "The file is empty.");
      }
      const prefix = place.agent === undefined ? "" : `${place.agent}@`;
      const full = input.full === true || place.event !== undefined;
      return yield* withRef(input.ref, (resolved) =>
        pageOf(
          Stream.map(recordedTurns(resolved), (turn) => turnText(qualified(turn, prefix), full)),
          input.page,
          `${resolved.branch} has no turns.`,
        ),
      );
    }),
);

export const sessionTools: ReadonlyArray<ServedTool> = [searchTool, showTool];
