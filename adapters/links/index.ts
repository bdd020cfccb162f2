import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import * as Stream from "effect/Stream";
import type { Checkout } from "../../core/code/checkout.ts";
import type { CodeHistory } from "../../core/links/code-history.ts";
import type { WorkIndex } from "../../core/links/work-index.ts";
import type { WorkTree } from "../../core/links/work-tree.ts";
import { ReadBlobs } from "../../core/snapshots/ports.ts";
import { agitHome } from "../home.ts";
import { layerCodeHistory } from "./code-history.ts";
import { layerWorkIndex } from "./work-index.ts";
import { layerWorkTree } from "./work-tree.ts";

const layerBlobs = Layer.succeed(ReadBlobs, (root, ids) =>
  Effect.flatMap(
    Effect.promise(() => import("../share/objects.ts")),
    ({ objectsAt }) => Stream.runCollect(objectsAt(root).contents(ids)),
  ),
);

/** What the use cases of `core/links` need, by default for the current folder. It does nothing until it is asked. */
export const layerLinks = (folder?: string): Layer.Layer<CodeHistory | WorkIndex | WorkTree, never, Checkout> =>
  Layer.suspend(() =>
    Layer.mergeAll(layerCodeHistory(folder), layerWorkIndex(agitHome()), layerWorkTree(agitHome()), layerBlobs),
  );
