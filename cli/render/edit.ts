import * as Effect from "effect/Effect";
import { findProjectAgent } from "../../core/agents/agents.ts";
import type { SettledRef } from "../../core/edit/prepare.ts";
import type { AgitError } from "../../core/errors.ts";
import type { Resolving } from "../../core/refs/current.ts";
import { formatRef } from "../../core/refs/syntax.ts";
import { Output } from "../terminal/output.ts";
import { dim } from "../terminal/text.ts";

/** A session as the user would type it here: with its agent only if that is another project's. */
export const typedRef = (agent: string, branch: string): Effect.Effect<string, AgitError, Resolving> =>
  Effect.map(findProjectAgent, (own) => formatRef({ agent: own === agent ? undefined : agent, branch }));

export const noteNewView = (typed: string): Effect.Effect<void, never, Output> =>
  Output.use((output) => output.note(dim(`A client gets the new VIEW with: agit resume ${typed}`)));

export const noteInFlight = ({ inFlight, branch }: SettledRef): Effect.Effect<void, never, Output> =>
  inFlight
    ? Output.use((output) => output.note(`${branch} has a turn in flight, which is booked there when it ends.`))
    : Effect.void;
