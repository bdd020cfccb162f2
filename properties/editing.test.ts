import { readFileSync } from "node:fs";
import * as Effect from "effect/Effect";
import * as Stream from "effect/Stream";
import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { World } from "../cli/tests/harness.ts";
import { inProjectAgent } from "../core/agents/agents.ts";
import { checkLine } from "../core/doctor/invariants.ts";
import { diffViews } from "../core/edit/diff.ts";
import { textOf } from "../core/events/event.ts";
import { shownView, textOfShown } from "../core/export/conversation.ts";
import { withRef } from "../core/refs/resolve.ts";
import { resume } from "../core/resume/resume.ts";
import { listSessions } from "../core/sessions/catalog.ts";
import { entriesOf } from "../core/sessions/line.ts";
import { markers } from "./histories/model.ts";
import { playHistory, runIn } from "./histories/play.ts";
import { histories } from "./histories/steps.ts";
import { pagedView } from "./support/paged-view.ts";

afterEach(() => vi.unstubAllEnvs());

const viewOf = (name) => withRef(name, (ref) => Stream.runCollect(Stream.map(shownView(ref), textOfShown)));
const lineOf = (name) =>
  withRef(name, ({ line }) => Effect.map(entriesOf(line), (all) => all.map(({ entry }) => entry)));
const withoutMarkers = (texts) => texts.filter((text) => !Object.values(markers).includes(text));

test("any sequence of settlements and edits gives the model's VIEWs, in an append-only log that git keeps up with", async () => {
  const property = fc.asyncProperty(histories(40), async (steps) => {
    const world = new World();
    const lines = new Map();
    const sessions = await playHistory(world, steps, async (expected) => {
      const read = Effect.forEach(expected.keys(), (name) => Effect.all({ view: viewOf(name), line: lineOf(name) }));
      const found = await runIn(world, read);
      [...expected].forEach(([name, model], index) => {
        const { view, line } = found[index];
        expect({ name, view, turns: line.at(-1).turns }).toEqual({ name, view: model.view, turns: model.turns.length });
        const before = lines.get(name) ?? [];
        expect(line.slice(0, before.length)).toEqual(before);
        lines.set(name, line);
      });
    });

    const listed = await runIn(world, inProjectAgent(listSessions));
    expect(listed.map(({ name }) => name).toSorted()).toEqual([...sessions.keys()].toSorted());
    const byId = new Map([...lines.values()].flat().map((entry) => [entry.id, entry]));
    const first = withoutMarkers(sessions.get("s0").view);
    for (const [name, { view }] of sessions) {
      expect(checkLine(lines.get(name), (id) => byId.get(id))).toEqual([]);
      const commits = world.git(["log", "--format=%b", name], { cwd: `${world.agitHome}/agents/alice/shop` });
      const named = lines.get(name).flatMap(({ id, picks = [] }) => [id, ...picks.map(({ turn }) => turn)]);
      expect(named.filter((id) => !commits.includes(`"id":"${id}"`))).toEqual([]);

      const paged = await runIn(
        world,
        withRef(name, ({ line }) => pagedView(line)),
      );
      expect(paged.map(textOfShown)).toEqual(view);

      const { b } = await runIn(world, diffViews("s0", name));
      expect(withoutMarkers(b.only.map(textOfShown))).toEqual(
        withoutMarkers(view).filter((text) => !first.includes(text)),
      );

      const { client, native, baseline } = await runIn(world, resume(name));
      if (!baseline) continue;
      const [{ path, name: file }] = native.transcripts;
      const records = readFileSync(path, "utf8").trimEnd().split("\n");
      const parse = await runIn(world, client.parser);
      expect(records.flatMap((record) => parse(JSON.parse(record), file).events).map(textOf)).toEqual(view);
    }
  });
  await fc.assert(property, { seed: Number(process.env["SEED"] ?? 3), numRuns: Number(process.env["RUNS"] ?? 10) });
}, 300_000);
