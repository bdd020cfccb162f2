import * as Flag from "effect/cli/Flag";
import * as Effect from "effect/Effect";
import { agitHome } from "../../../adapters/home.ts";
import { layerSearch } from "../../../adapters/search/text-index.ts";
import { layerStatsIndex } from "../../../adapters/stats/index.ts";
import { findProjectAgent } from "../../../core/agents/agents.ts";
import { agentOf, resolveRef } from "../../../core/refs/resolve.ts";
import { formatRef, parseRef } from "../../../core/refs/syntax.ts";
import { defineCommand } from "../../shell/command.ts";
import { optionalArgument } from "../../shell/params.ts";
import { Output } from "../../terminal/output.ts";
import { address, addressIn } from "../../web/address.ts";

const firstPage = Effect.fnUntraced(function* (given: string | undefined) {
  if (given === undefined) {
    const agent = yield* findProjectAgent;
    return agent === undefined ? "" : address("sessions", { agent });
  }
  const parsed = yield* parseRef(given);
  const ref = parsed.branch === "main" ? { ...parsed, agent: yield* agentOf(parsed) } : yield* resolveRef(given);
  return addressIn(ref.agent, formatRef(ref));
});

export const command = defineCommand({
  description:
    "The page is read-only and masked. Only this machine reaches it, and only by the address that is printed.",
  params: {
    ref: optionalArgument("ref", "Where to begin; by default this project's sessions"),
    port: Flag.Int("port").pipe(
      Flag.withMetavar("N"),
      Flag.withDescription("By default any free one"),
      Flag.filter(
        (port) => port >= 0 && port <= 65_535,
        () => "a port from 0 to 65535",
      ),
      Flag.withDefault(0),
    ),
  },
  examples: [
    ["agit ui", "Serve the page until Ctrl-C"],
    ["agit ui exp#12", "Begin at one turn"],
  ],
  dryRun: "read-only",
  run: Effect.fnUntraced(function* ({ ref, port }) {
    const output = yield* Output;
    const page = yield* firstPage(ref);
    const { serve } = yield* Effect.promise(() => import("../../web/server.ts"));
    const url = (yield* Effect.provide(serve(port), [layerStatsIndex(agitHome()), layerSearch(agitHome())])) + page;
    yield* output.result({ url }, url);
    yield* output.note("Open that address in a browser. Ctrl-C stops the server.");
    return yield* Effect.never;
  }),
});
