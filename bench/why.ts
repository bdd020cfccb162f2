import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { ClaudeTranscript } from "../properties/support/claude-transcript.ts";
import { againstNode, elapsed, type Group, medians, Scratch } from "./measure.ts";
import { GrowingSession, megabyte } from "./sessions.ts";

const files = 500;
const pathOf = (commit: number): string => `src/file-${commit % files}.ts`;

const linesOf = (commit: number): string =>
  Array.from({ length: 20 }, (_, n) => `export const value${commit}x${n} = lookUp("entry ${commit}", ${n});\n`).join(
    "",
  );

/** Each commit replaces the second half of one file, a minute after the last. */
const historyOf = (commits: number, end: number): string =>
  Array.from({ length: commits }, (_, commit) => {
    const content = linesOf(commit % files) + linesOf(commit + files);
    return [
      "commit refs/heads/main",
      `committer Alice <alice@example.com> ${Math.floor(end / 1000) - (commits - commit) * 60} +0000`,
      `data <<END\nChange ${commit}\nEND`,
      `M 100644 inline ${pathOf(commit)}`,
      `data ${content.length}\n${content}\n`,
    ].join("\n");
  }).join("");

export const rows: Group = (options) => {
  using scratch = new Scratch(options);
  const commits = options.quick ? 2000 : 50_000;
  scratch.git(["fast-import", "--quiet"], { input: historyOf(commits, Date.now()) });
  scratch.git(["checkout", "--quiet", "--force", "main"]);
  scratch.git(["commit-graph", "write", "--reachable"]);
  for (let number = 1; number <= (options.quick ? 2 : 200); number++) {
    new GrowingSession(scratch, number).growTo(5 * megabyte).idle();
  }
  const [last, file] = [commits - 1, pathOf(commits - 1)];
  const edit = { file_path: join(scratch.project, file), old_string: linesOf(last), new_string: linesOf(last + files) };
  const author = new ClaudeTranscript({ cwd: scratch.project, start: Date.now() - 3_600_000 });
  author.prompt("Renumber the entries").call("Edit", edit).result("Edited").reply("They are renumbered.");
  author.bookkeeping().install(join(scratch.home, ".claude"));
  scratch.agit(["import"]);

  const ask = (target: string, expected: string): void => {
    if (!scratch.agit(["why", target]).includes(expected)) throw new Error(`why ${target} did not say "${expected}".`);
  };
  // Each time it is another file, whose first line is from one of the very first commits.
  let asked = 0;
  const oldLine = (): void => ask(`${pathOf(++asked)}:1`, ` Change ${asked} `);
  const cold = { commit: elapsed(() => ask("HEAD", "Renumber")), line: elapsed(oldLine) };
  const times = medians(options, {
    node: scratch.node,
    commit: () => ask("HEAD", "Renumber"),
    line: (round) => ask(`${file}:${21 + round}`, "Renumber"),
    oldLine,
  });
  const moved = medians(options, { oldLine, node: scratch.node }, (round) => {
    appendFileSync(join(scratch.project, pathOf(asked + 1)), `// ${round}\n`);
    scratch.git(["commit", "--quiet", "--all", "--message", "Move on"]);
  });
  const input = "1 GB of history, 50,000 commits";
  return [
    againstNode(`why COMMIT, ${input}`, times.commit, times.node, 6, 4),
    againstNode(`why FILE:LINE, ${input}`, times.line, times.node, 6, 4),
    againstNode("why FILE:LINE, 50,000 commits old, in a file never asked about", times.oldLine, times.node, 6, 4),
    againstNode("the same, just after a commit to that file", moved.oldLine, moved.node, 6, 4),
    againstNode("the first why, which indexes the turns", cold.commit, times.node),
    againstNode("the first why of so old a line, while the commits are indexed", cold.line, times.node),
  ];
};
