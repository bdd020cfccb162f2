import * as Effect from "effect/Effect";
import { catchUpProject } from "../../../core/record/watchlist.ts";
import { defineCommand } from "../../shell/command.ts";
import { agentSection } from "../../status/agent.ts";
import { baseSection } from "../../status/base.ts";
import { hooksSection } from "../../status/hooks.ts";
import { mergeSection } from "../../status/merge.ts";
import { reasoningSection } from "../../status/reasoning.ts";
import type { ReadSection } from "../../status/section.ts";
import { Output } from "../../terminal/output.ts";
import { joinText, lines } from "../../terminal/text.ts";

/** In the order shown. They are read side by side, so that one's git process costs another no time. */
const sections: ReadonlyArray<ReadSection> = [reasoningSection, baseSection, agentSection, mergeSection, hooksSection];

export const readStatus = Effect.gen(function* () {
  yield* catchUpProject;
  const read = yield* Effect.all(sections, { concurrency: "unbounded" });
  const paragraphs = read.filter((section) => section.lines.length > 0).map((section) => lines(section.lines));
  return { json: Object.assign({}, ...read.map(({ json }) => json)), text: joinText(paragraphs, "\n\n") };
});

export const command = defineCommand({
  description: "It also reports, once, an amend, a rebase or a rewind that moved or orphaned reasoning.",
  params: {},
  examples: [["agit status", "What is pending here, and whether turns are being recorded"]],
  dryRun: "read-only",
  run: () => Effect.flatMap(readStatus, ({ json, text }) => Output.use((output) => output.result(json, text))),
});
