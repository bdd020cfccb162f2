import { mkdtempSync, realpathSync } from "node:fs";
import { rm } from "node:fs/promises";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { buildBinary } from "../../scripts/build/binary.ts";
import { buildLibrary } from "../../scripts/build/library.ts";
import { scratchEnvironment } from "./environment.ts";

/** Builds once, and moves the whole run into a scratch folder. Test workers inherit the environment. */
export const setup = async (): Promise<() => Promise<void>> => {
  await Promise.all([buildBinary(), buildLibrary()]);
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), "agit-")));
  process.env["TMPDIR"] = scratch;
  process.env["TEST_CACHE_HOME"] = join(scratch, "cache");
  // The suite that installs the real clients needs the user's registry settings.
  process.env["npm_config_userconfig"] ??= join(homedir(), ".npmrc");
  const environment = scratchEnvironment(mkdtempSync(join(scratch, "home-")));
  for (const name of Object.keys(process.env)) if (!(name in environment)) delete process.env[name];
  Object.assign(process.env, environment);
  // A hook's detached process may still be writing there. Only this form of rm looks inside again when it retries.
  return () => rm(scratch, { recursive: true, force: true, maxRetries: 10 });
};
