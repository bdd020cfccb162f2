import * as fs from "node:fs";
import { resolve } from "node:path";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { foldersOf, isTreePath } from "../../core/snapshots/paths.ts";
import { CodeWriter, type Content, type Sighting } from "../../core/snapshots/ports.ts";
import { onDisk, replaceFile } from "../files.ts";
import { gitIn } from "./commits.ts";
import { isText, pathFrom, within } from "./paths.ts";
import { sight } from "./reader.ts";

/** Looks again just before each change, since the files are not ours. */
const checked = (root: string, path: string): Sighting["kind"] => {
  const kind = isTreePath(path) ? sight(root, path).kind : undefined;
  if (kind === "file" || kind === "absent" || kind === "folder") return kind;
  throw new Error(`${path} is not a plain path of this work tree.`);
};

const entriesOf = (root: string, folder: string): Array<{ readonly path: string; readonly isFolder: boolean }> =>
  fs.readdirSync(within(root, folder), "buffer").map((name) => {
    const path = `${folder}/${pathFrom(name)}`;
    return { path, isFolder: fs.lstatSync(within(root, path)).isDirectory() };
  });

const filesUnder = (root: string, folder: string): Array<string> =>
  entriesOf(root, folder).flatMap(({ path, isFolder }) => (isFolder ? filesUnder(root, path) : [path]));

/** Only ever `rmdir`, which cannot take a file with it. */
const removeHollow = (root: string, folder: string): void => {
  for (const { path, isFolder } of entriesOf(root, folder)) if (isFolder) removeHollow(root, path);
  fs.rmdirSync(within(root, folder));
};

const write = (root: string, path: string, { bytes, mode }: Content): void => {
  const [file, found] = [within(root, path), checked(root, path)];
  const fill = (descriptor: number): void => {
    fs.writeFileSync(descriptor, bytes);
    fs.fchmodSync(descriptor, (mode ?? 0) & 0o777);
  };
  if (found === "folder") removeHollow(root, path);
  if (mode !== undefined && isText(path)) return replaceFile(resolve(root, path), fill, { mode: 0o600 });
  // A symlink, or a name that no string can hold, is made as git makes it. Nothing is written through the old one.
  fs.mkdirSync(within(root, foldersOf(path).at(-1) ?? "."), { recursive: true });
  if (found === "file") fs.unlinkSync(file);
  if (mode === undefined) return fs.symlinkSync(Buffer.from(bytes), file);
  fs.writeFileSync(file, bytes, { flag: "wx", mode: 0o600 });
  return fs.chmodSync(file, mode & 0o777);
};

const remove = (root: string, path: string): void => {
  if (checked(root, path) === "file") fs.unlinkSync(within(root, path));
  for (const folder of foldersOf(path).toReversed()) {
    // The user's shell may be standing in it.
    if (resolve(root, folder) === process.cwd() || fs.readdirSync(within(root, folder)).length > 0) return;
    fs.rmdirSync(within(root, folder));
  }
};

export const layerCodeWriter: Layer.Layer<CodeWriter> = Layer.succeed(CodeWriter, {
  write: (root, path, content) => onDisk(() => write(root, path, content)),
  remove: (root, path) => onDisk(() => remove(root, path)),
  filesUnder: (root, folder) => onDisk(() => filesUnder(root, folder)),
  addWorktree: (root, folder, commit) =>
    Effect.andThen(
      gitIn(root, ["worktree", "add", "--quiet", "--detach", "--", resolve(folder), commit]),
      onDisk(() => fs.realpathSync.native(folder)),
    ),
});
