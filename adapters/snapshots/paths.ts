import { isUtf8 } from "node:buffer";

/** A name that is not UTF-8 keeps its high bytes as lone surrogates, which no other name has. */
export const pathFrom = (bytes: Buffer): string =>
  isUtf8(bytes)
    ? bytes.toString()
    : bytes.toString("latin1").replaceAll(/[\x80-\xff]/g, (byte) => String.fromCharCode(0xdc00 + byte.charCodeAt(0)));

export const isText = (path: string): boolean => !/[\udc80-\udcff]/u.test(path);

/** Latin-1 takes the low byte of each character. */
export const bytesOf = (path: string): Buffer => Buffer.from(path, isText(path) ? "utf8" : "latin1");

export const within = (root: string, path: string): Buffer => Buffer.concat([Buffer.from(`${root}/`), bytesOf(path)]);

/** The fields of git's output with `-z`. */
export const fieldsOf = (output: Buffer): Array<string> =>
  (isUtf8(output)
    ? output.toString().split("\0")
    : output
        .toString("latin1")
        .split("\0")
        .map((field) => pathFrom(Buffer.from(field, "latin1")))
  ).slice(0, -1);
