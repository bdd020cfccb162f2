import { chmodSync, existsSync } from "node:fs";
import { join } from "node:path";
import * as Effect from "effect/Effect";
import { afterEach, expect, test, vi } from "vitest";
import { Machine } from "../../cli/tests/team.ts";
import { Transport } from "../../core/share/transport.ts";
import { layerTransport } from "./transport.ts";

afterEach(() => vi.unstubAllEnvs());

const setUp = (...initFlags) => {
  const world = new Machine();
  for (const [name, value] of Object.entries(world.env)) vi.stubEnv(name, value);
  const url = join(world.root, "remote.git");
  world.git(["init", "--quiet", "--bare", ...initFlags, url]);
  return { world, url, commit: world.commit("One") };
};

const run = (work) => Effect.runPromise(Effect.provide(Transport.use(work), layerTransport));

const script = (world, path, body) => chmodSync(world.write(path, `#!/bin/sh\n${body}\n`), 0o755);

test("more branches than a command line holds go in one push, main first, and only those refused stay", async () => {
  const { world, url, commit } = setUp();
  world.git(["branch", "not-named"]);
  world.git(["push", "--quiet", url, `${commit}:refs/heads/taken/below`]);
  script(world, join(url, "hooks", "pre-receive"), "cat >> updates; echo push >> pushes");
  const names = [...Array.from({ length: 1100 }, (_, index) => `${"a".repeat(190)}-${index}`), "größe", "main"];
  const tips = new Map([...names, "taken"].map((name) => [name, commit]));

  const refused = await run(({ push }) => push(url, world.project, tips));
  expect([...refused]).toEqual([["taken", expect.stringMatching(/^\[remote rejected\][^]*taken\/below/)]]);
  expect(Object.keys(world.tips(url)).toSorted()).toEqual([...names, "taken/below"].toSorted());
  expect(world.read(join(url, "pushes"))).toBe("push\n");
  expect(world.read(join(url, "updates"))).toMatch(/^\w+ \w+ refs\/heads\/main\n/);
  expect(existsSync(join(world.project, ".git", "outgoing"))).toBe(false);
});

test("a push obeys the repository's own settings, and those that the user gave its folder", async () => {
  const { world, url, commit } = setUp();
  const included = world.write(join(world.root, "included"), `[url "${url}"]\ninsteadOf = by-folder:x\n`);
  world.git(["config", "--global", `includeIf.gitdir:${world.project}/.path`, included]);
  world.git(["config", `url.${url}.insteadOf`, "own:x"]);
  for (const alias of ["by-folder", "own"]) {
    await run(({ push }) => push(`${alias}:x`, world.project, new Map([[alias, commit]])));
  }
  expect(world.tips(url)).toEqual({ "by-folder": commit, own: commit });
});

test("a branch that moved after it was listed is fetched over git's first protocol too", async () => {
  const { world, url, commit } = setUp();
  world.commit("Two");
  world.git(["push", "--quiet", url, "main"]);
  world.git(["config", "--global", "protocol.version", "0"]);
  const other = new Machine();
  await run(({ fetch }) => fetch(url, other.project, new Map([["main", commit]])));
  expect(other.git(["cat-file", "-t", commit])).toBe("commit");
});

test("each failure names its own cause", async () => {
  const { world, url, commit } = setUp("--object-format=sha256");
  const failure = (to) => run(({ push }) => Effect.flip(push(to, world.project, new Map([["main", commit]]))));
  expect((await failure(url)).message).toContain("SHA-256");

  vi.stubEnv("GIT_SSH", join(world.root, "ssh"));
  const overSsh = (words) => {
    script(world, join(world.root, "ssh"), `echo '${words}' >&2; exit 255`);
    return failure("h:shop.git");
  };
  expect(await overSsh("Host key verification failed.")).toMatchObject({
    _tag: "AuthFailure",
    message: "ssh does not trust the host of h:shop.git:\nHost key verification failed.",
  });
  expect(await overSsh("git@h: Permission denied (publickey).")).toMatchObject({ _tag: "AuthFailure" });
  expect(await overSsh("ssh: connect to host h port 22: Connection refused")).toMatchObject({ _tag: "NetworkFailure" });
  expect((await overSsh("ERROR: Repository not found.")).message).toBe("There is no git repository at h:shop.git.");
  expect(await run(({ absolute }) => Effect.succeed(absolute("h:shop.git")))).toBe("h:shop.git");
});
