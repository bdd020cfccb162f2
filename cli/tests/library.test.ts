import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { transformSync } from "esbuild";
import { expect, test } from "vitest";
import { World } from "./harness.ts";

const root = join(import.meta.dirname, "..", "..");
const page = ["library.md", "doctor.md"].map((name) => readFileSync(join(root, "docs", name), "utf8")).join("");
const examples = [...page.matchAll(/```ts\n(.*?)```.*?```text\n(.*?)```/gs)].map(([, code, output]) => ({
  code,
  output,
}));

const app = (env = {}) => {
  const world = new World({ env });
  world.commit("Begin");
  mkdirSync(join(world.project, "node_modules"));
  symlinkSync(root, join(world.project, "node_modules", "agit-vcs"));
  symlinkSync(join(root, "node_modules", "effect"), join(world.project, "node_modules", "effect"));
  const run = (code) => {
    const file = world.write("app.mjs", transformSync(code, { loader: "ts" }).code);
    return execFileSync(process.execPath, [file], { cwd: world.project, env: world.env }).toString();
  };
  return { world, run };
};

test("every example on the library page says what it prints", () => {
  expect(examples).toHaveLength(page.match(/```ts/g).length);
});

test.each(examples)("the library page's example %$ prints what the page says", ({ code, output }) => {
  expect(app().run(code)).toBe(output);
});

test.each(["fs", "level"])("the command line and git see what a program recorded on the %s store", async (store) => {
  const { world, run } = app({ AGIT_STORE: store });
  run(examples[0].code);
  run(examples[0].code);
  const repository = join(world.agitHome, "agents", "acme", "helpdesk");
  expect(world.git(["log", "--format=%s", "main..support"], { cwd: repository })).toBe(
    "Where is order 1042?\nWhere is order 1042?",
  );
  expect(await world.json(["view", "acme/helpdesk@support#1"])).toMatchObject([
    { kind: "prompt", text: "Where is order 1042?" },
    { kind: "call", tool: "track", input: { order: 1042 } },
    { kind: "result" },
    { kind: "reply", ref: "support#1.4" },
  ]);
});

test("resume takes a session of the open agent, and not the folder's of that name", () => {
  const printed = app().run(`
    import { layerAgent, layerProject, recordTurn, resume } from "agit-vcs";
    import { Effect } from "effect";
    const record = recordTurn("work", [{ kind: "prompt", text: "Hello" }]);
    await Effect.runPromise(Effect.provide(record, layerProject(".")));
    const program = Effect.provide(Effect.andThen(record, resume("work")), layerAgent("acme/helpdesk"));
    console.log((await Effect.runPromise(program)).from.agent);
  `);
  expect(printed).toBe("acme/helpdesk\n");
});

test("an agent in another home leaves nothing under AGIT_HOME, and a folder that is not there gets no agent", () => {
  const { world, run } = app();
  const printed = run(`
    import { checkAgent, layerAgent, layerProject, readStats, recordTurn, redact, search } from "agit-vcs";
    import { Effect } from "effect";
    const program = Effect.gen(function* () {
      yield* recordTurn("work", [{ kind: "prompt", text: "Hello there" }]);
      yield* redact("there");
      yield* Effect.ignore(search({ query: "hello" }));
      console.log((yield* readStats(["acme/shop"])).days.length, (yield* checkAgent).findings);
    });
    await Effect.runPromise(Effect.provide(program, layerAgent("acme/shop", { home: "elsewhere" })));
    console.log((await Effect.runPromise(Effect.flip(Effect.provide(Effect.void, layerProject("nowhere")))))._tag);
  `);
  expect(printed).toBe("1 []\nInvalidInput\n");
  expect(existsSync(world.agitHome)).toBe(false);
});
