import * as Effect from "effect/Effect";
import * as Stream from "effect/Stream";
import type { Line } from "../../core/sessions/line.ts";
import type { ReadError, Reading } from "../../core/sessions/records.ts";
import { outlineOf, partOfView } from "../../core/view/standing.ts";
import { planEvents, type ViewEvent } from "../../core/view/view.ts";

/** A VIEW as the web page reads it, a few parts at a time. */
export const pagedView = Effect.fnUntraced(function* (
  line: Line,
): Effect.fn.Return<Array<ViewEvent>, ReadError, Reading> {
  const outline = yield* outlineOf(line);
  const events: Array<ViewEvent> = [];
  for (let from = 1; from <= outline.untouched + outline.plan.items.length; from += 3) {
    events.push(...(yield* Stream.runCollect(planEvents(line, yield* partOfView(line, outline, from, from + 2)))));
  }
  return events;
});
