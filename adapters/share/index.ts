import { statSync } from "node:fs";
import * as Layer from "effect/Layer";
import type { RepositoryKeeper } from "../../core/projection/keeper.ts";
import type { Objects } from "../../core/share/objects.ts";
import type { Transport } from "../../core/share/transport.ts";
import { FileStamps } from "../../core/share/unrecorded.ts";
import { layerRepositoryKeeper } from "../git/keeper.ts";
import { layerObjects } from "./objects.ts";
import { layerTransport } from "./transport.ts";

const stampOf = (path: string): string | undefined => {
  try {
    const { ino, size, mtimeMs, ctimeMs } = statSync(path);
    return `${ino} ${size} ${mtimeMs} ${ctimeMs}`;
  } catch {
    return undefined;
  }
};

/** What push, pull and clone need besides an agent. */
export const layerSharing: Layer.Layer<Objects | RepositoryKeeper | Transport | FileStamps> = Layer.mergeAll(
  layerObjects,
  layerRepositoryKeeper,
  layerTransport,
  Layer.succeed(FileStamps, { of: stampOf }),
);
