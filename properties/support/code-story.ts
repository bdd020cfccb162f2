import { appendFileSync, utimesSync } from "node:fs";
import { join, resolve } from "node:path";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { layerHome } from "../../adapters/agents/home.ts";
import { layerCheckout } from "../../adapters/code/checkout.ts";
import { layerSettings } from "../../adapters/config/settings.ts";
import { layerCodeHistory } from "../../adapters/links/code-history.ts";
import { layerWorkIndex } from "../../adapters/links/work-index.ts";
import { layerWorkTree } from "../../adapters/links/work-tree.ts";
import { layerToolkit } from "../../adapters/machine.ts";
import { layerWorkspace } from "../../adapters/reasoning/workspace.ts";
import type { AppServices } from "../../cli/layers.ts";
import { World } from "../../cli/tests/harness.ts";
import { Whereabouts } from "../../core/agents/home.ts";
import type { Settings } from "../../core/config/settings.ts";
import { why } from "../../core/links/why.ts";
import { commitReasoning } from "../../core/reasoning/commit.ts";
import { catchUpBranch, recordThought } from "../../core/reasoning/thoughts.ts";
import { importSessions } from "../../core/record/import.ts";
import { ClaudeTranscript } from "./claude-transcript.ts";
import { uuidOf } from "./transcript.ts";

const layerFor = (folder: string, home: string): Layer.Layer<AppServices | Settings> =>
  Layer.mergeAll(
    layerWorkspace,
    layerWorkTree(home),
    layerCodeHistory(folder),
    layerWorkIndex(home),
    layerHome(home),
  ).pipe(
    Layer.provideMerge(layerCheckout(folder)),
    Layer.provideMerge(layerSettings(folder, home)),
    Layer.merge(layerToolkit),
    Layer.merge(Layer.succeed(Whereabouts, { folder, variable: () => undefined })),
  );

/** Lines that only the task of this name writes. */
export const linesOf = (task: string, part: string): string =>
  [0, 1, 2].map((step) => `export const ${task}_${part}_${step} = perform("task:${task}", ${step});\n`).join("");

/**
 * A real repository with no git hooks, whose commits each have a turn and a thought behind them. Both are called as
 * their task is. agit runs in this process, each call with fresh layers as a command has.
 */
export class CodeStory {
  readonly world: World = new World();
  /** Where git and agit run. */
  folder: string = this.world.project;

  constructor() {
    this.world.commit("Begin", { "README.md": "A shop\n" });
  }

  git(line: string, env: Record<string, string> = {}): string {
    return this.world.git(line.split(" "), { cwd: this.folder, env: { GIT_EDITOR: "true", ...env } });
  }

  run<A, E>(work: Effect.Effect<A, E, AppServices | Settings>): Promise<A> {
    return Effect.runPromise(Effect.provide(work, layerFor(this.folder, this.world.agitHome)));
  }

  write(path: string, content: string): void {
    this.world.write(resolve(this.folder, path), content);
    this.git("add --all");
  }

  append(path: string, content: string): void {
    appendFileSync(resolve(this.folder, path), content);
    this.git("add --all");
  }

  /** A session of its own writes the files, and a thought is recorded. Nothing is committed. */
  async work(task: string, files: Readonly<Record<string, string>> = {}): Promise<void> {
    const written = Object.keys(files).length > 0 ? files : this.filesOf(task);
    const transcript = new ClaudeTranscript({ id: uuidOf(task), cwd: this.folder, start: Date.now() - 20_000 });
    transcript.prompt(task);
    for (const [path, content] of Object.entries(written)) {
      this.write(path, content);
      transcript.call("Write", { file_path: join(this.folder, path), content }).result("ok");
    }
    const path = transcript.reply("Done.").bookkeeping().write(this.world.root);
    utimesSync(path, new Date(2026, 0), new Date(2026, 0));
    await this.run(importSessions({ source: { kind: "named", paths: [path], ids: [] } }));
    await this.run(recordThought({ text: task }));
  }

  filesOf(task: string): Record<string, string> {
    return { [`${task}-one.ts`]: linesOf(task, "one"), [`${task}-two.ts`]: linesOf(task, "two") };
  }

  /** Every commit is called `wip`, so that no subject helps to tell them apart. */
  async commit(): Promise<string> {
    return (await this.run(commitReasoning({ message: "wip" }))).codeCommit;
  }

  async task(task: string, files?: Readonly<Record<string, string>>): Promise<string> {
    await this.work(task, files);
    return this.commit();
  }

  /** A commit that a person made, with nothing behind it. */
  plain(name: string): void {
    this.write(`${name}.txt`, `A note by hand about ${name}, long enough to be told apart.\n`);
    this.git("commit -qm wip");
  }

  /** Rebases the last commits as the steps say: `["pick 0", "fixup 1"]`, where 0 is the oldest. */
  replay(steps: ReadonlyArray<string>, env: Record<string, string> = {}): void {
    const commits = this.git(`rev-list --reverse -${steps.length} HEAD`).split("\n");
    const plan = steps.map((step) => `${step.replace(/\d+/, (at) => commits[Number(at)] ?? "")}\n`).join("");
    const file = this.world.write(join(this.world.root, "plan"), plan);
    this.git(`rebase -qi HEAD~${steps.length}`, { GIT_SEQUENCE_EDITOR: `cp '${file}'`, ...env });
  }

  /** Leaves git no memory of what was rewritten. */
  prune(): void {
    this.git("update-ref -d ORIG_HEAD");
    this.git("reflog expire --expire=now --expire-unreachable=now --all");
    this.git("gc --quiet --prune=now");
  }

  catchUp(): Promise<Effect.Success<typeof catchUpBranch>> {
    return this.run(catchUpBranch);
  }

  /** The tasks that `why` names. */
  async behind(revision: string): Promise<{ thoughts: Array<string>; turns: Array<string> }> {
    const { thoughts, turns } = await this.run(why(revision));
    return {
      thoughts: thoughts.map(({ text }) => text).toSorted(),
      turns: turns.map(({ prompt }) => prompt).toSorted(),
    };
  }
}
