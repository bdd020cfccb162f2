import * as Layer from "effect/Layer";
import { type Home, Whereabouts } from "../core/agents/home.ts";
import type { Digest } from "../core/log/digest.ts";
import type { Runtime } from "../core/runtime/runtime.ts";
import type { Secrets } from "../core/secrets/secrets.ts";
import { layerHome } from "./agents/home.ts";
import { layerDigest } from "./digest.ts";
import { agitHome } from "./home.ts";
import { layerRuntime } from "./runtimes/index.ts";
import { layerSecrets } from "./secrets/index.ts";

/** What the use cases need besides a store. None of it writes anything. */
export const layerToolkit: Layer.Layer<Digest | Secrets | Runtime> = Layer.mergeAll(
  layerDigest,
  layerSecrets,
  layerRuntime,
);

export const layerWhereabouts = (folder: string): Layer.Layer<Whereabouts> =>
  Layer.succeed(Whereabouts, { folder, variable: (name) => process.env[name] });

/** The toolkit with this machine's agents, as seen from the process's folder and environment. */
export const layerMachine: Layer.Layer<Digest | Secrets | Runtime | Home | Whereabouts> = Layer.mergeAll(
  layerToolkit,
  Layer.suspend(() => layerHome(agitHome())),
  Layer.suspend(() => layerWhereabouts(process.cwd())),
);
