import type { Event, Image } from "../../../core/events/event.ts";
import type { FileEdit } from "../../../core/runtime/record.ts";
import { joinedText, partsOf, textIn } from "../content.ts";
import { Anything, Flag, lenient, List, Text, typeOf } from "../lenient.ts";
import { name } from "./home.ts";

const mediaBlock = lenient({ source: Anything });
const mediaSource = lenient({ media_type: Text, data: Text });
const thinkingBlock = lenient({ thinking: Text, signature: Text });
const callBlock = lenient({ id: Text, name: Text, input: Anything });
const resultBlock = lenient({ tool_use_id: Text, content: Anything, is_error: Flag });
const editInput = lenient({
  file_path: Text,
  notebook_path: Text,
  content: Text,
  new_source: Text,
  old_string: Text,
  new_string: Text,
  edits: List,
});

export const imagesOf = (content: unknown): Array<Image> | undefined => {
  const images = partsOf(content)
    .filter((block) => typeOf(block) === "image")
    .flatMap((block) => {
      const { media_type, data } = mediaSource(mediaBlock(block).source);
      return data ? [{ mediaType: media_type ?? "image/png", base64: data }] : [];
    });
  return images.length > 0 ? images : undefined;
};

export const hasMedia = (content: unknown): boolean =>
  partsOf(content).some((block) => typeOf(block) === "image" || typeOf(block) === "document");

export const resultOf = (block: unknown): Event => {
  const { tool_use_id, content, is_error } = resultBlock(block);
  const images = imagesOf(content);
  return {
    kind: "result",
    callId: tool_use_id ?? "",
    text: joinedText(content),
    ...(images && { images }),
    ...(is_error && { failed: true }),
  };
};

/** What one block of a model's reply says. */
export const replyEvent = (block: unknown, model: string | undefined): Event | undefined => {
  switch (typeOf(block)) {
    case "thinking": {
      const { thinking, signature } = thinkingBlock(block);
      const text = thinking ?? "";
      if (signature) return { kind: "thinking", text, seal: { runtime: name, value: signature, model } };
      return text ? { kind: "thinking", text } : undefined;
    }
    case "tool_use": {
      const call = callBlock(block);
      return { kind: "call", callId: call.id ?? "", tool: call.name ?? "", input: call.input ?? {} };
    }
    default: {
      const text = textIn(block);
      return text ? { kind: "reply", text } : undefined;
    }
  }
};

const editingTools = new Set(["Write", "Edit", "MultiEdit", "NotebookEdit"]);

export const editsOf = (event: Event): Array<FileEdit> => {
  if (event.kind !== "call" || !editingTools.has(event.tool)) return [];
  const input = editInput(event.input);
  const path = input.file_path ?? input.notebook_path;
  if (!path) return [];
  return (input.edits?.map(editInput) ?? [input]).map((edit) => ({
    path,
    added: edit.new_string ?? edit.content ?? edit.new_source ?? "",
    removed: edit.old_string ?? "",
    ...(event.tool === "Write" && { whole: true }),
    callId: event.callId,
  }));
};

const editReport = lenient({ filePath: Text, oldString: Text, newString: Text, structuredPatch: List });
const hunkFields = lenient({ lines: List });

/** An edit may name only part of a line. The whole lines are in the report that stands beside its result. */
export const completedLines = (report: unknown, callId: string): Array<FileEdit> | undefined => {
  const { filePath, oldString, newString, structuredPatch } = editReport(report);
  if (!filePath || typeof newString !== "string" || !structuredPatch) return undefined;
  const lines = structuredPatch
    .flatMap((hunk) => hunkFields(hunk).lines ?? [])
    .filter((line) => typeof line === "string");
  const beyond = (sign: string, named: string): string => {
    // Searching a long edit for each of its lines would take quadratic time.
    const whole = new Set(named.split("\n").map((line) => line.trim()));
    const isNamed = (text: string): boolean => whole.has(text) || named.includes(text);
    return lines
      .flatMap((line) => (line.startsWith(sign) && !isNamed(line.slice(1).trim()) ? [line.slice(1)] : []))
      .join("\n");
  };
  const [added, removed] = [beyond("+", newString), beyond("-", oldString ?? "")];
  return added || removed ? [{ path: filePath, added, removed, callId }] : undefined;
};
