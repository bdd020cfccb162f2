import { writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { isAbsolute, join, resolve } from "node:path";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type * as Scope from "effect/Scope";
import type { Tips } from "../../core/share/objects.ts";
import { withoutCredentials } from "../../core/share/remotes.ts";
import { Transport } from "../../core/share/transport.ts";
import { onDisk } from "../files.ts";
import { outgoingFolder } from "../git/keeper.ts";
import { type GitOutput, gitText, runGit, withoutInheritedRepository } from "../git/process.ts";
import { failureOf, type RemoteError } from "./failure.ts";
import { scratchRepository, scratchRepositoryAt } from "./scratch-repository.ts";

const settings = ["gc.auto=0", "maintenance.auto=false", "fetch.fsckObjects=true", "fetch.unpackLimit=1"].flatMap(
  (setting) => ["-c", setting],
);

/** `isAnswer` picks out failures that still have a result. */
export const contact = (
  url: string,
  cwd: string,
  args: ReadonlyArray<string>,
  { stdin, isAnswer }: { readonly stdin?: string; readonly isAnswer?: (output: GitOutput) => boolean } = {},
): Effect.Effect<GitOutput, RemoteError> =>
  runGit([...settings, ...args], {
    cwd,
    as: "user",
    stdin,
    env: { ...withoutInheritedRepository, LC_ALL: "C" },
    accept: [1, 128, 141],
  }).pipe(
    Effect.filterOrFail(
      (output) => output.exitCode === 0 || isAnswer?.(output) === true,
      ({ stderr }) => failureOf(url, stderr),
    ),
  );

const fetchFlags = [
  "--quiet",
  "--no-tags",
  "--no-prune",
  "--no-recurse-submodules",
  "--no-write-fetch-head",
  "--stdin",
];

/** What `git push --porcelain` said of each branch: nothing if it arrived, and else why not. */
const verdictsIn = ({ stdout }: GitOutput): Map<string, string | undefined> =>
  new Map(
    Array.from(
      stdout.toString().matchAll(/^(.)\t[^\t:]+:refs\/heads\/([^\t]+)\t(?!\[remote failure\])(.*)/gm),
      ([, flag, branch = "", summary]) => [branch, flag === "!" ? summary : undefined],
    ),
  );

/**
 * A repository that has exactly these branches, and borrows another's objects and settings. Git compares each refspec
 * with every ref of both sides, so thousands of branches must go as one pattern.
 */
const staged = Effect.fnUntraced(function* (
  repository: string,
  tips: Tips,
): Effect.fn.Return<{ cwd: string; options: Array<string> }, RemoteError, Scope.Scope> {
  // Within the other, so that a user's `includeIf gitdir:` holds for both.
  const scratch = yield* scratchRepositoryAt(join(repository, ".git", outgoingFolder));
  yield* onDisk(() => {
    writeFileSync(join(scratch, "objects", "info", "alternates"), "../../objects\n");
    const refs = Array.from(tips, ([branch, tip]) => `${tip} refs/heads/${branch}\n`);
    writeFileSync(join(scratch, "packed-refs"), refs.join(""));
  });
  return { cwd: scratch, options: ["--git-dir=.", "-c", `include.path=${join(repository, ".git", "config")}`] };
});

const push = Effect.fnUntraced(function* (
  url: string,
  repository: string,
  tips: Tips,
): Effect.fn.Return<Map<string, string>, RemoteError, Scope.Scope> {
  const { cwd, options } = yield* staged(repository, tips);
  const flags = ["--porcelain", "--no-follow-tags", "--recurse-submodules=no"];
  // A forge makes the first branch that it is given the default one.
  const refspecs = [...(tips.has("main") ? ["main"] : []), "*"].map((name) => `refs/heads/${name}:refs/heads/${name}`);
  const output = yield* contact(url, cwd, [...options, "push", ...flags, "--", url, ...refspecs], {
    isAnswer: (failed) => verdictsIn(failed).size === tips.size,
  });
  const verdicts = verdictsIn(output);
  const said = Array.from(output.stderr.matchAll(/^remote: *(\S.*?)\s*$/gm), ([, line = ""]) =>
    withoutCredentials(line),
  );
  const refused = [...tips.keys()].filter((branch) => !verdicts.has(branch) || verdicts.get(branch) !== undefined);
  return new Map(
    refused.map((branch, index) => [
      branch,
      [verdicts.get(branch) ?? "git did not send it", ...(index === 0 ? said : [])].join("\n"),
    ]),
  );
}, Effect.scoped);

/** By id, since git compares each name with every ref of the remote. */
const fetch = Effect.fnUntraced(function* (
  url: string,
  repository: string,
  tips: Tips,
): Effect.fn.Return<void, RemoteError> {
  const args = ["fetch", ...fetchFlags, "--", url];
  const { exitCode } = yield* contact(url, repository, args, {
    stdin: [...new Set(tips.values())].join("\n"),
    isAnswer: ({ stderr }) => /unadvertised object|not our ref/.test(stderr),
  });
  if (exitCode === 0) return;
  // A server that speaks only git's first protocol gives out tips alone, and a branch has moved since it was listed.
  yield* contact(url, repository, args, { stdin: Array.from(tips.keys(), (name) => `refs/heads/${name}`).join("\n") });
});

export const layerTransport: Layer.Layer<Transport> = Layer.succeed(Transport, {
  // As git reads it: with a colon before any slash it is a URL or an SSH address, unless that is a drive's.
  absolute: (url) => (/^[^/\\]+:/.test(url) && !isAbsolute(url) ? url : resolve(url)),
  list: (url, repository = tmpdir()) =>
    Effect.map(contact(url, repository, ["ls-remote", "--heads", "--", url]), ({ stdout }) => {
      // No sound server lists a name with these characters, and in a refspec they would have a meaning.
      const lines = stdout.toString().matchAll(/^([0-9a-f]+)\trefs\/heads\/([^\n :*^]+)\n/gm);
      return new Map([...lines].map(([, tip = "", branch = ""]) => [branch, tip]));
    }),
  rootsOfMain: Effect.fnUntraced(function* (url) {
    const options = { cwd: yield* scratchRepository, as: "own" } as const;
    const args = ["-c", "fetch.fsckObjects=false", "--git-dir=.", "fetch", ...fetchFlags, "--", url];
    yield* contact(url, options.cwd, args, { stdin: "refs/heads/main:refs/heads/probed\n" });
    return (yield* gitText(["rev-list", "--max-parents=0", "refs/heads/probed"], options)).split("\n");
  }, Effect.scoped),
  fetch,
  push,
});
