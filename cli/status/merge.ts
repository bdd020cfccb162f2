import * as Effect from "effect/Effect";
import { findMergingAgent } from "../../core/merge/begin.ts";
import { dim, yellow } from "../terminal/text.ts";
import type { ReadSection } from "./section.ts";

export const mergeSection: ReadSection = Effect.map(findMergingAgent, (agent) => ({
  json: { merging: agent !== undefined },
  lines: agent ? [[yellow("A merge of sessions is in progress"), dim("  (`agit merge --status` shows it)")]] : [],
}));
