import { ProviderError } from "../../core/model/provider.ts";

/** Both SDKs come from one generator, and their errors agree in this much. */
interface Sdk {
  readonly APIError: abstract new (...args: never) => Error & {
    readonly status: number | undefined;
    readonly headers: Headers | undefined;
    readonly type: string | null | undefined;
  };
  readonly APIConnectionError: abstract new (...args: never) => Error;
}

/** `retry-after` is seconds or a date. */
const retryAfterMs = (headers: Headers | undefined): number | undefined => {
  const value = headers?.get("retry-after");
  if (!value) return undefined;
  const wait = Number.isNaN(Number(value)) ? Date.parse(value) - Date.now() : Number(value) * 1000;
  return Number.isNaN(wait) ? undefined : Math.max(0, wait);
};

const paymentRequired = 402;

export const statusError = (status: number, said: string, headers?: Headers): ProviderError => {
  // OpenAI's own words for a 401 quote both ends of the key.
  if (status === 401) return new ProviderError({ reason: "auth", detail: "401 the credentials were refused" });
  if (status === paymentRequired) {
    return new ProviderError({
      reason: "auth",
      detail: said,
      fix: "Add credit to the account, or raise its spending limit.",
    });
  }
  if (status === 403) return new ProviderError({ reason: "auth", detail: said });
  if (status < 500 && ![408, 409, 429].includes(status)) return new ProviderError({ reason: "rejected", detail: said });
  const wait = retryAfterMs(headers);
  const detail = wait ? `${said} (retry after ${Math.ceil(wait / 1000)} s)` : said;
  return new ProviderError({ reason: "busy", detail, retryAfterMs: wait });
};

const rootCause = (error: unknown): string => {
  if (!(error instanceof Error)) return String(error);
  // The message may be just "aborted", or lack a reason when each of a host's addresses refused.
  const code = "code" in error && typeof error.code === "string" ? error.code : "";
  const said = error.message.includes(code) ? error.message : `${error.message.trim()} ${code}`;
  return error.cause === undefined ? said : rootCause(error.cause) || said;
};

export const sdkError = (sdk: Sdk, error: unknown): ProviderError => {
  if (error instanceof sdk.APIConnectionError) {
    const cause = rootCause(error);
    // A connection that was made and then lost is worth another try; a host that is not there is not.
    return /ECONNRESET|EPIPE/.test(cause)
      ? new ProviderError({ reason: "cut", detail: `the connection was cut off (${cause})` })
      : new ProviderError({ reason: "unreachable", detail: `could not be reached (${cause})` });
  }
  if (error instanceof sdk.APIError && error.status) {
    // OpenAI sends an empty account the status of a rate limit, but no wait will help.
    const status = error.type === "insufficient_quota" ? paymentRequired : error.status;
    return statusError(status, error.message, error.headers);
  }
  return new ProviderError({ reason: "cut", detail: `the reply was cut off or unreadable (${rootCause(error)})` });
};

/** Node's own fetch compiles its HTTP parser at every start, which takes longer than Node itself does. */
export const quickFetch: typeof fetch = async (url, init) =>
  ((await import("node-fetch")).default as unknown as typeof fetch)(url, init);

/** For both SDKs. The policy retries and keeps the time, so an SDK's own limit must never come first. */
export const clientOptions = {
  fetch: quickFetch,
  maxRetries: 0,
  timeout: 2 ** 31 - 1,
  logLevel: "off",
  // The key and the diff would go along to a host that the user never named.
  fetchOptions: { redirect: "manual" },
} as const;
