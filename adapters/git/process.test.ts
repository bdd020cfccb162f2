import { mkdirSync, mkdtempSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import * as Effect from "effect/Effect";
import { afterEach, expect, test, vi } from "vitest";

const root = mkdtempSync(join(tmpdir(), "agit-git-"));
afterEach(() => vi.unstubAllEnvs());

const write = (name, content) => {
  const path = join(root, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content, { mode: 0o755 });
  return path;
};

const putFirstOnPath = (folder) => vi.stubEnv("PATH", join(root, folder) + delimiter + process.env.PATH);

/** The module remembers where git is, so each call loads it anew. */
const git = async (args, options?) => {
  vi.resetModules();
  const { gitText } = await import("./process.ts");
  return Effect.runPromise(gitText(args, { cwd: root, as: "own", ...options }));
};

test("a version manager's shim does not hide the git behind it", async () => {
  mkdirSync(join(root, "shims"));
  symlinkSync(write("manager/bin/manager", "#!/bin/sh\n"), join(root, "shims/git"));
  putFirstOnPath("shims");
  expect(await git(["--version"])).toContain("git version");
});

test("the user's own lists of ignored files and attributes do not reach agit's repository", async () => {
  write("config/git/ignore", "AGENTS.md\n");
  write("config/git/attributes", "* eol=crlf\n");
  vi.stubEnv("XDG_CONFIG_HOME", join(root, "config"));
  const cwd = dirname(write("repository/AGENTS.md", ""));
  await git(["init", "--quiet"], { cwd });
  expect(await git(["status", "--porcelain"], { cwd })).toBe("?? AGENTS.md");
  expect(await git(["check-attr", "--all", "AGENTS.md"], { cwd })).toBe("");
});

test.each([
  ['echo "fatal: in $LC_ALL" >&2; exit 128', "git fast-import failed: fatal: in C"],
  ["kill -KILL $$", "git fast-import failed: ended by SIGKILL"],
])("a blocking call reports a git that leaves its input unread: %s", async (script, message) => {
  write("broken/bin/git", `#!/bin/sh\n${script}\n`);
  putFirstOnPath("broken/bin").stubEnv("LC_ALL", "de_DE.UTF-8");
  await expect(git(["fast-import"], { blocking: true, stdin: Buffer.alloc(500_000) })).rejects.toThrow(message);
});
