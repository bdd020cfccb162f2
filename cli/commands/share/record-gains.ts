import * as Effect from "effect/Effect";
import { inAgent } from "../../../core/agents/agents.ts";
import type { Session } from "../../../core/sessions/session.ts";
import { recordGains } from "../../../core/share/unrecorded.ts";
import { Output } from "../../terminal/output.ts";

/** Brings sessions up to their transcripts before they meet a remote, and warns of each that stays behind. */
export const recordGainsOrWarn = Effect.fnUntraced(function* (agent: string, sessions?: ReadonlyArray<Session>) {
  const output = yield* Output;
  for (const { message, fix } of yield* inAgent(agent, recordGains(sessions))) {
    yield* output.warn(`A session may lack its latest turns. ${message}${fix ? `\n${fix}` : ""}`);
  }
});
