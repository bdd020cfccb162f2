import * as Argument from "effect/cli/Argument";
import * as Flag from "effect/cli/Flag";
import * as Effect from "effect/Effect";
import * as Stream from "effect/Stream";
import { agitHome } from "../../../adapters/home.ts";
import { layerSearch } from "../../../adapters/search/text-index.ts";
import { IndexProgress } from "../../../core/links/work-index.ts";
import { passageKinds } from "../../../core/search/passages.ts";
import { search } from "../../../core/search/search.ts";
import { hitJson, hitText } from "../../render/search.ts";
import { defineCommand } from "../../shell/command.ts";
import { argument, limitFlag, optionalFlag, toggle } from "../../shell/params.ts";
import { Output } from "../../terminal/output.ts";

const defaultLimit = 20;

export const command = defineCommand({
  description:
    "A hit has all the words in one message. Case, accents and punctuation do not matter, and `user name` finds getUserName.",
  params: {
    words: Argument.atLeast(argument("query", 'Words, "a phrase" or a prefix*'), 1),
    all: toggle("all", "Search every agent on this machine"),
    any: toggle("any", "One of the words is enough"),
    in: Flag.Literals("in", passageKinds).pipe(
      Flag.withMetavar("KIND"),
      Flag.withDescription("Only in this kind of text; may be repeated"),
      Flag.atLeast(0),
    ),
    runtime: optionalFlag("runtime", "NAME", "Only this client's turns, such as claude-code or codex"),
    since: optionalFlag("since", "WHEN", "Only since a date or an age: 2026-03-01, yesterday, 3d, 2w"),
    file: optionalFlag("file", "PATH", "Only turns that read or changed this file or folder"),
    limit: limitFlag(`hits; by default ${defaultLimit}`),
  },
  examples: [
    ["agit search retry backoff", "Where both words came up"],
    [`agit search '"connection reset"' --in output --all`, "A phrase that a tool printed, in any project"],
    ["agit search timeout --file src/cart.ts --since 2w", "In recent turns that touched a file"],
  ],
  dryRun: "read-only",
  run: Effect.fnUntraced(function* ({ words, limit = defaultLimit, all, any, in: kinds, runtime, since, file }) {
    const output = yield* Output;
    const { hits, more, agents, unreadable } = yield* search({
      all,
      any,
      in: kinds,
      runtime,
      since,
      file,
      query: words.join(" "),
      limit,
    }).pipe(
      Effect.provide(layerSearch(agitHome())),
      Effect.provideService(IndexProgress, (done, total) => output.progress({ label: "Indexing turns", done, total })),
    );
    for (const { agent, problem } of unreadable) yield* output.warn(`${agent} was not searched: ${problem}`);
    const wider = [
      words.join(" ").includes(" ") && !any && "--any asks for one of the words",
      !all && "--all searches every project",
    ];
    yield* output.list(Stream.fromIterable(hits), {
      json: hitJson,
      text: (hit, index) => [index > 0 ? "\n" : "", hitText(hit, all, output.columns)],
      empty:
        agents.length === 0
          ? "Nothing has been recorded here yet. `agit import` brings in this project's sessions, and --all searches every project."
          : ["No hits", ...wider.filter(Boolean)].join("; ") + ".",
    });
    if (more && !output.json) yield* output.note(`There are more: add words or filters, or raise --limit.`);
  }),
});
