// npm run bench:merges -- REPOSITORY [--all] [--blocks-only] [--limit N]
// Makes a repository's merges again in a scratch clone, and compares agit with git and with the authors.
import { spawnSync } from "node:child_process";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import * as Effect from "effect/Effect";
import { layerSyntax } from "../../adapters/conflicts/syntax.ts";
import { goodEnough } from "../../core/assistant/verdict.ts";
import { holdsMarkers, sideKeys } from "../../core/conflicts/blocks.ts";
import { openDocument } from "../../core/conflicts/document.ts";
import { evaluateResolution } from "../../core/conflicts/evaluate.ts";
import { sameItems } from "../../core/conflicts/lines.ts";
import { mechanicalAnswer } from "../../core/conflicts/propose.ts";
import type { Check } from "../../core/risk/check.ts";
import { Scratch } from "../measure.ts";
import { authorsAgree } from "./agreement.ts";
import { conflictedFiles, type Merge } from "./conflicted.ts";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { all: { type: "boolean" }, "blocks-only": { type: "boolean" }, limit: { type: "string", default: "-1" } },
});
const [repository] = positionals;
if (!repository) throw new Error("Name the path of a git repository.");
const source = resolve(process.env["INIT_CWD"] ?? ".", repository);

using scratch = new Scratch({ quick: false, store: "fs" });
process.env = { ...scratch.env };
const cwd = resolve(scratch.root, "clone");
const git = (...args: ReadonlyArray<string>): string => scratch.git(args, { cwd });
const attempt = (...args: ReadonlyArray<string>): { status: number | null; stdout: string } =>
  spawnSync("git", args, { cwd, encoding: "utf8", maxBuffer: Infinity });

const figures = new Map<string, number>();
const add = (figure: string, counts: boolean = true): void =>
  void figures.set(figure, (figures.get(figure) ?? 0) + Number(counts));

const compareCheck = ({ id, parents: [first, second] }: Merge): void => {
  if (["", first, second].includes(attempt("merge-base", first, second).stdout.trim())) return;
  add("diverged merges");
  attempt("checkout", "--quiet", "--force", "--detach", first);
  const isThere = git("rev-parse", "HEAD").trim() === first;
  const predicted: Check = JSON.parse(scratch.agit(["check", "--json", "--base", second], { cwd }));
  const status = isThere ? attempt("merge", "--no-commit", "--no-ff", second).status : null;
  if (status !== 0 && status !== 1) return add("merges that git could not make again, as in a copy that lacks files");
  const conflicts = git("diff", "--name-only", "--diff-filter=U", "-z").split("\0").slice(0, -1);
  git("reset", "--quiet", "--hard");
  const isExact = sameItems(predicted.conflicts.toSorted(), conflicts.toSorted());
  if (!isExact) console.error(`${id}: check named ${predicted.conflicts.join(" ")}, and git ${conflicts.join(" ")}`);
  add("merges that conflict", status === 1);
  add("merges where check named exactly the files that conflict", isExact);
  add("merges with a file that both sides changed", predicted.overlap.length > 0);
  add(`${conflicts.length > 0 ? "conflicting" : "clean"} merges rated ${predicted.risk.level}`);
};

const compareBlocks = Effect.fnUntraced(function* (merges: ReadonlyArray<Merge>) {
  const seen = new Set<string>();
  for (const { merge, file, committed } of conflictedFiles(cwd, merges)) {
    // Authors who committed the markers gave no answer to compare with.
    if (holdsMarkers(committed)) continue;
    const document = openDocument(file);
    for (const block of document.blocks) {
      // Stacked branches meet the same conflict again and again.
      const identity = JSON.stringify([file.path, block.ours, block.theirs]);
      if (seen.has(identity)) continue;
      seen.add(identity);
      add("distinct blocks");
      const answer = mechanicalAnswer(document, block);
      if (!answer) continue;
      const { rule, lines } = answer;
      const { score } = yield* evaluateResolution(document, block, { lines, explained: sideKeys }, new Map());
      if (score < goodEnough) continue;
      const agrees = authorsAgree(document, block, lines, committed, scratch.root);
      if (!agrees) console.error(`${merge}: ${file.path}:${block.line} (${rule}) is not what the authors committed`);
      add("blocks answered without a model");
      add("blocks answered as the authors did", agrees);
    }
  }
});

scratch.git(["clone", "--quiet", "--shared", "--no-checkout", source, cwd]);
// Git writes out the files that conflict in any case, and the rest would only take time.
git("sparse-checkout", "set", "--no-cone", ".gitattributes");
git("commit-graph", "write", "--reachable");
const twoParents = ["--min-parents=2", "--max-parents=2", "--parents"];
const merges = git("rev-list", ...twoParents, `--max-count=${values.limit}`, values.all ? "--remotes" : "HEAD")
  .split("\n")
  .filter(Boolean)
  .map((line): Merge => {
    const [id = "", first = "", second = ""] = line.split(" ");
    return { id, parents: [first, second] };
  });

if (!values["blocks-only"]) merges.forEach(compareCheck);
await Effect.runPromise(Effect.provide(compareBlocks(merges), layerSyntax));
for (const [figure, amount] of figures) console.log(`${String(amount).padStart(6)}  ${figure}`);
