import * as fs from "node:fs";
import { join, resolve, sep } from "node:path";
import * as Layer from "effect/Layer";
import { Disk } from "../core/files/disk.ts";
import type { FileFacts } from "../core/files/paths.ts";
import { onDisk, realPath, replaceFile, unlessMissing } from "./files.ts";

/** What tools leave beside a skill's own files. */
export const clutter: ReadonlySet<string> = new Set([".git", ".DS_Store", "__pycache__", "node_modules"]);

const slashed = (path: string): string => path.replaceAll(sep, "/");

const kindOf = (stats: fs.Stats): FileFacts["kind"] => {
  if (stats.isFile()) return stats.mode & 0o100 ? "executable" : "file";
  return stats.isSymbolicLink() ? "symbolic link" : "special file";
};

const walk = (path: string, limit: number, found: Array<FileFacts> = []): Array<FileFacts> => {
  const stats = found.length > limit ? undefined : unlessMissing(() => fs.lstatSync(path));
  if (stats?.isDirectory()) {
    for (const name of fs.readdirSync(path).toSorted()) if (!clutter.has(name)) walk(join(path, name), limit, found);
  } else if (stats) found.push({ path: slashed(path), kind: kindOf(stats), size: stats.size });
  return found;
};

export const layerDisk: Layer.Layer<Disk> = Layer.succeed(Disk, {
  absolute: (folder, path) => slashed(resolve(folder, path)),
  real: (path) => onDisk(() => slashed(realPath(path))),
  walk: (path, limit) => onDisk(() => walk(path, limit)),
  read: (path) => onDisk(() => unlessMissing(() => fs.readFileSync(path))),
  write: ({ path, bytes, executable }) => onDisk(() => replaceFile(path, bytes, { mode: executable ? 0o777 : 0o666 })),
});
