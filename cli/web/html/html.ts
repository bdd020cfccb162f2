// A page as a tree. A string is always text: markup exists only as structure, so `serialize` escapes every string that
// it meets, and no caller has to remember to.

// No tag here runs a script or loads anything but an image, and no attribute is a handler or a style.
const textTags = [
  "p",
  "em",
  "strong",
  "s",
  "blockquote",
  "ul",
  "ol",
  "li",
  "table",
  "thead",
  "tbody",
  "tr",
  "th",
  "td",
] as const;

type Block = "header" | "nav" | "main" | "footer" | "article" | "div" | "h1" | "h2" | "h3" | "h4" | "pre" | "hr";
type Inline = "a" | "span" | "code" | "mark" | "ins" | "del" | "time" | "br" | "img";
type Control = "details" | "summary" | "form" | "input" | "button" | "select" | "option" | "progress";
type Shape = "svg" | "path" | "circle" | "rect" | "title";
type Tag = (typeof textTags)[number] | Block | Inline | Control | Shape;

type Common = "id" | "class" | "title" | "role" | "tabindex" | "accesskey" | `aria-${string}`;
type OfContent = "href" | "rel" | "src" | "alt" | "open" | "datetime" | "start";
type OfControl = "action" | "name" | "type" | "value" | "placeholder" | "min" | "max" | "selected" | "required";
type OfShape = "viewBox" | "preserveAspectRatio" | "width" | "height" | "x" | "y" | "cx" | "cy" | "r" | "d";
type Attribute = Common | OfContent | OfControl | OfShape;

type Attributes = Readonly<Partial<Record<Attribute, string | number | boolean | undefined>>>;

interface Element {
  readonly tag: Tag;
  readonly attributes: Attributes;
  readonly children: Html;
}

/** `false` and `undefined` are nothing. */
export type Html = string | false | undefined | Element | ReadonlyArray<Html>;

/** A string in place of the attributes is the class. */
export const el = (tag: Tag, attributes: Attributes | string, ...children: ReadonlyArray<Html>): Element => ({
  tag,
  attributes: typeof attributes === "string" ? { class: attributes || undefined } : attributes,
  children,
});

/** The tag of that name, if it is one that only shapes text. */
export const textTag = (name: string): Tag | undefined => textTags.find((tag) => tag === name);

export const escapeHtml = (text: string): string => text.replaceAll(/[&<>"']/g, (found) => `&#${found.charCodeAt(0)};`);

const empties: ReadonlySet<Tag> = new Set(["br", "hr", "img", "input"]);

export const serialize = (html: Html): string => {
  if (!html) return "";
  if (typeof html === "string") return escapeHtml(html);
  if (!("tag" in html)) return html.map(serialize).join("");
  const attributes = Object.entries(html.attributes)
    .filter(([, value]) => value !== undefined && value !== false)
    .map(([name, value]) => (value === true ? ` ${name}` : ` ${name}="${escapeHtml(String(value))}"`));
  const opening = `<${html.tag}${attributes.join("")}>`;
  return empties.has(html.tag) ? opening : `${opening}${serialize(html.children)}</${html.tag}>`;
};
