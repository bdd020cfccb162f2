import { lenient, Text } from "./lenient.ts";

const textPart = lenient({ text: Text });

/** A message's content is a list of parts, or one bare string. */
export const partsOf = (content: unknown): ReadonlyArray<unknown> => (Array.isArray(content) ? content : [content]);

export const textIn = (part: unknown): string => (typeof part === "string" ? part : (textPart(part).text ?? ""));

export const textsOf = (content: unknown): Array<string> => partsOf(content).map(textIn).filter(Boolean);

export const joinedText = (content: unknown): string =>
  typeof content === "string" ? content : textsOf(content).join("\n");

/** The name of the element that opens the text, if the text also closes it. */
export const leadingTag = (text: string): string | undefined => {
  const tag = /^\s*<([a-z][\w -]{0,40}?)(?: [\w-]+=[^>]{0,1000})?>/.exec(text)?.[1];
  return tag !== undefined && text.includes(`</${tag}>`) ? tag : undefined;
};
