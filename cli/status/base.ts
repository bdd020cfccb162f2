import * as Effect from "effect/Effect";
import { layerComparison } from "../../adapters/risk/comparison.ts";
import { glance } from "../../core/risk/glance.ts";
import { distance, indented, overlapRows, riskLabel } from "../render/standing.ts";
import { GlobalFlags } from "../shell/global-flags.ts";
import { dim } from "../terminal/text.ts";
import type { ReadSection, Section } from "./section.ts";

const mostFiles = 5;

export const baseSection: ReadSection = Effect.gen(function* () {
  const found = yield* Effect.provide(glance((yield* GlobalFlags).base), layerComparison);
  if (!found) return { json: { base: null }, lines: [] };
  const { base, ahead, behind, overlap, zones, risk } = found;
  const hint = risk.level === "low" ? "" : dim("  (`agit check` says why)");
  return {
    // `conflicts` belongs to the thoughts.
    json: { base, ahead, behind, overlap, zones, mergeConflicts: found.conflicts, risk },
    lines: [
      ahead + behind === 0 && overlap.length === 0
        ? `Code: level with ${base}`
        : ["Code: ", distance(found), ", merge risk ", riskLabel(risk), hint],
      ...indented(overlapRows(found), mostFiles),
    ],
  };
}).pipe(
  Effect.catchTag("GitError", ({ message }) =>
    Effect.succeed<Section>({ json: { base: null }, lines: [`Code: not compared with its base, as ${message}`] }),
  ),
);
