import { type ChildProcessWithoutNullStreams, execFile, spawnSync } from "node:child_process";
import { existsSync, realpathSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { exec, type IGitBufferResult, setupEnvironment, spawn } from "dugite";
import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import { GitError } from "../../core/errors.ts";

type Environment = Record<string, string | undefined>;

export interface GitOptions {
  readonly cwd: string;
  /**
   * `user` runs git as the user would, with their config and credentials. `own` is for agit's repository, whose
   * objects must not depend on anybody's config.
   */
  readonly as: "user" | "own";
  readonly env?: Environment | undefined;
  readonly stdin?: string | Uint8Array | undefined;
  /** Exit codes besides 0 that are answers, not failures. */
  readonly accept?: ReadonlyArray<number> | undefined;
  /** For a call of a few milliseconds with nothing to do meanwhile: Node's streams take as long to set up. */
  readonly blocking?: boolean | undefined;
}

export interface GitOutput {
  readonly stdout: Buffer;
  readonly stderr: string;
  readonly exitCode: number;
}

/**
 * dugite ships no git here; it runs the one on PATH, which it expects at `<prefix>/bin/git`. A version manager's shim
 * is a link to the manager, and is passed over.
 */
const findPrefix = (): string | undefined => {
  for (const folder of (process.env["PATH"] ?? "").split(delimiter)) {
    const path = join(folder, "git");
    const spellings = existsSync(path) ? [path, realpathSync.native(path)] : [];
    const found = spellings.find((spelling) => spelling.endsWith("/bin/git"));
    if (found) return dirname(dirname(found));
  }
  return undefined;
};

const ask = (args: ReadonlyArray<string>): Promise<string | undefined> =>
  new Promise((resolve) => {
    execFile("git", args, { env: { ...process.env, GIT_EDITOR: "echo" } }, (error, stdout) =>
      resolve(error ? undefined : stdout.trim()),
    );
  });

/** dugite would otherwise guess these two paths, and lose the system's credential helper and remote helpers. */
const askUserPaths = async (installedAt: string): Promise<Environment> => {
  // Where a Linux distribution installed git, its layout is known, and two processes are saved.
  const isPackaged = process.platform === "linux" && installedAt === "/usr";
  const packaged = isPackaged
    ? ["/usr/libexec/git-core", "/usr/lib/git-core"].find((path) => existsSync(path))
    : undefined;
  if (packaged) {
    const { GIT_EXEC_PATH, GIT_CONFIG_SYSTEM } = process.env;
    return { GIT_EXEC_PATH: GIT_EXEC_PATH || packaged, GIT_CONFIG_SYSTEM: GIT_CONFIG_SYSTEM || "/etc/gitconfig" };
  }
  const [execPath, systemConfig] = await Promise.all([ask(["--exec-path"]), ask(["config", "--system", "--edit"])]);
  return { GIT_EXEC_PATH: execPath, GIT_CONFIG_SYSTEM: systemConfig };
};

/** A hook that git itself started inherits these, and they would aim every call at that repository. */
export const withoutInheritedRepository: Environment = {
  GIT_DIR: undefined,
  GIT_WORK_TREE: undefined,
  GIT_INDEX_FILE: undefined,
  GIT_COMMON_DIR: undefined,
  GIT_OBJECT_DIRECTORY: undefined,
  GIT_ALTERNATE_OBJECT_DIRECTORIES: undefined,
  GIT_QUARANTINE_PATH: undefined,
  GIT_NAMESPACE: undefined,
};

const ownEnvironment: Environment = {
  ...withoutInheritedRepository,
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_CONFIG_PARAMETERS: undefined,
  // With no config at all, git still reads `ignore` and `attributes` in ~/.config/git.
  GIT_CONFIG_COUNT: "2",
  GIT_CONFIG_KEY_0: "core.excludesFile",
  GIT_CONFIG_VALUE_0: "/dev/null",
  GIT_CONFIG_KEY_1: "core.attributesFile",
  GIT_CONFIG_VALUE_1: "/dev/null",
  GIT_ATTR_NOSYSTEM: "1",
  // Some of its messages are read.
  LC_ALL: "C",
};

let prefix: string | undefined;
let userPaths: Promise<Environment> | undefined;

const environment = Effect.fnUntraced(function* (options: GitOptions): Effect.fn.Return<Environment, GitError> {
  const installedAt = (prefix ??= findPrefix());
  if (installedAt === undefined) {
    return yield* new GitError({
      message: "git was not found on PATH.",
      fix: "Install git 2.39 or newer, and put its bin folder on PATH.",
    });
  }
  const base =
    options.as === "own" ? ownEnvironment : yield* Effect.promise(() => (userPaths ??= askUserPaths(installedAt)));
  return { ...base, LOCAL_GIT_DIRECTORY: installedAt, GIT_OPTIONAL_LOCKS: "0", ...options.env };
});

export const gitFailure = (args: ReadonlyArray<string>, detail: string, cause?: unknown): GitError =>
  new GitError({
    message: `git ${args.find((arg) => /^[a-z][a-z-]*$/.test(arg))} failed: ${detail.trim()}`,
    fix: /Out of diskspace|No space left|couldn't write/.test(detail)
      ? "The disk seems to be full. Free some space and try again."
      : undefined,
    cause,
  });

const execBlocking = (
  args: ReadonlyArray<string>,
  cwd: string,
  given: Environment,
  input: Buffer,
): IGitBufferResult => {
  const { env, gitLocation } = setupEnvironment(given);
  const { stdout, stderr, status, signal, error } = spawnSync(gitLocation, args, {
    cwd,
    env,
    input,
    maxBuffer: Infinity,
  });
  // A git that fails early leaves its input unread, and its own words say more than the broken pipe.
  if (status === null) throw signal ? new Error(`ended by ${signal}`) : error;
  return { stdout, stderr, exitCode: status };
};

export const runGit = Effect.fnUntraced(function* (
  args: ReadonlyArray<string>,
  options: GitOptions,
): Effect.fn.Return<GitOutput, GitError> {
  const env = yield* environment(options);
  const stdin = Buffer.from(options.stdin ?? "");
  const { stdout, stderr, exitCode } = yield* Effect.tryPromise({
    try: async (signal) =>
      options.blocking
        ? execBlocking(args, options.cwd, env, stdin)
        : exec([...args], options.cwd, { env, signal, encoding: "buffer", stdin }),
    catch: (cause) => gitFailure(args, cause instanceof Error ? cause.message : String(cause), cause),
  });
  if (exitCode !== 0 && !options.accept?.includes(exitCode)) {
    return yield* gitFailure(args, stderr.toString() || stdout.toString());
  }
  return { stdout, stderr: stderr.toString(), exitCode };
});

/** Git's output as text, without its last newline. */
export const gitText = (args: ReadonlyArray<string>, options: GitOptions): Effect.Effect<string, GitError> =>
  Effect.map(runGit(args, options), ({ stdout }) => stdout.toString().replace(/\n$/, ""));

export interface GitProcess {
  readonly child: ChildProcessWithoutNullStreams;
  /** Waits for the end, and fails with git's own words unless it exited 0. Its stdout must be consumed. */
  readonly finished: Effect.Effect<void, GitError>;
}

/** Starts git for streaming. It is ended with the scope. */
export const spawnGit = Effect.fnUntraced(function* (
  args: ReadonlyArray<string>,
  options: Omit<GitOptions, "stdin" | "accept" | "blocking">,
): Effect.fn.Return<GitProcess, GitError, Scope.Scope> {
  const env = yield* environment(options);
  const child = spawn([...args], options.cwd, { env });
  const stderr: Array<Buffer> = [];
  child.stderr.on("data", (chunk: Buffer) => stderr.push(chunk));
  const ended = new Promise<GitError | undefined>((resolve) => {
    child.once("error", (cause) => resolve(gitFailure(args, cause.message, cause)));
    child.once("close", (code, signal) =>
      resolve(code === 0 ? undefined : gitFailure(args, Buffer.concat(stderr).toString() || `ended by ${signal}`)),
    );
  });
  yield* Effect.addFinalizer(() =>
    Effect.promise(() => {
      child.kill();
      child.stdout.resume();
      return ended;
    }),
  );
  const finished = Effect.flatMap(
    Effect.promise(() => ended),
    (error) => (error ? Effect.fail(error) : Effect.void),
  );
  return { child, finished };
});
