import { appendFileSync } from "node:fs";
import { join } from "node:path";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import * as Stream from "effect/Stream";
import { layerHome } from "../adapters/agents/home.ts";
import { layerCodeHistory } from "../adapters/links/code-history.ts";
import { layerToolkit } from "../adapters/machine.ts";
import { inAgent } from "../core/agents/agents.ts";
import { CodeHistory } from "../core/links/code-history.ts";
import { appendReasoning, type Draft } from "../core/reasoning/reasoning-commit.ts";
import { againstNode, type Group, medians, Scratch } from "./measure.ts";

const files = 500;

/** Each commit rewrites the twenty lines of one file. */
const history = (commits: number): string =>
  Array.from({ length: commits }, (_, number) => {
    const text = Array.from({ length: 20 }, (__, line) => `export const value${line} = lookUp(${number}, ${line});\n`);
    const when = Math.floor(Date.now() / 1000) - (commits - number) * 600;
    const head = `commit refs/heads/main\ncommitter Test <test@example.com> ${when} +0000\ndata <<E\nChange ${number}\nE\n`;
    return `${head}M 100644 inline src/${number % 20}/file${number % files}.ts\ndata <<E\n${text.join("")}E\n`;
  }).join("");

/** Binds a thought to every tenth commit, through the library, since 5,000 commands would take minutes. */
const bindEveryTenth = (scratch: Scratch): Promise<unknown> => {
  const only = scratch
    .git(["rev-list", "HEAD"])
    .split("\n")
    .filter((_, back) => back % 10 === 0)
    .toReversed();
  const bind = Effect.gen(function* () {
    const commits = yield* Stream.runCollect((yield* CodeHistory).changes({ only }, true));
    const drafts = commits.map((code): Draft => {
      const thought = {
        id: code.id,
        text: `The reason for ${code.subject}`,
        intent: false,
        files: [],
        time: Date.now(),
      };
      return { code, branch: "main", rewrites: new Map(), own: { message: code.subject, thoughts: [thought] } };
    });
    yield* inAgent("alice/shop", appendReasoning(drafts));
  });
  const layer = Layer.mergeAll(layerToolkit, layerHome(join(scratch.home, ".agit")), layerCodeHistory(scratch.project));
  return Effect.runPromise(Effect.provide(bind, layer));
};

export const rows: Group = async (options) => {
  using scratch = new Scratch(options);
  scratch.git(["fast-import", "--quiet"], { input: history(options.quick ? 200 : 50_000) });
  scratch.git(["reset", "--quiet", "--hard"]);
  scratch.agit(["record", "The cart is in file1.ts"]);
  await bindEveryTenth(scratch);
  const timed =
    (...args: Array<string>) =>
    (): string =>
      scratch.agit(args);
  const still = medians(options, {
    node: scratch.node,
    status: timed("status"),
    record: timed("record", "A thought"),
    why: timed("why", "HEAD~100"),
    log: timed("log", "-n", "5"),
  });
  scratch.agit(["commit", "-m", "Checkpoint"]);
  const after = (...git: Array<string>): { node: number; status: number } =>
    medians(options, { status: timed("status"), node: scratch.node }, (round) => {
      appendFileSync(join(scratch.project, "src/0/file0.ts"), `// ${round}\n`);
      scratch.git(["commit", "--quiet", "--all", ...git]);
    });
  const [amended, committed] = [after("--amend", "--no-edit"), after("-m", "Plain")];
  const input = "50,000 commits, 5,000 with reasoning";
  return [
    againstNode(`status, ${input}`, still.status, still.node, 5, 3),
    againstNode(`record, ${input}`, still.record, still.node, 5, 3),
    againstNode(`why COMMIT, ${input}`, still.why, still.node, 6, 4),
    againstNode(`log -n 5, ${input}`, still.log, still.node, 5, 3),
    againstNode("The first status after a commit", committed.status, committed.node, 5, 3),
    againstNode("The first status after an amend", amended.status, amended.node, 5, 3),
  ];
};
