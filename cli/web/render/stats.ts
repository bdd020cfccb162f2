import { calendar, type Named, type Stats } from "../../../core/stats/stats.ts";
import { type Figures, figuresOf, withShares } from "../../render/stats.ts";
import { shortNumber } from "../../terminal/format.ts";
import { el, type Html } from "../html/html.ts";
import { nothing } from "./parts.ts";

const chartDays = 60;
const rowsShown = 15;

const drawing = (width: number, ...content: ReadonlyArray<Html>): Html =>
  el("svg", { viewBox: `0 0 ${width} 100`, preserveAspectRatio: "none", "aria-hidden": "true" }, content);

const columns = (title: string, days: ReadonlyArray<Named>, figure: "turns" | "tokens"): Html => {
  const most = Math.max(1, ...days.map((day) => day[figure]));
  const bars = days.map((day, index) => {
    const height = Math.ceil((day[figure] / most) * 100);
    const tip = el("title", "", `${day.name}: ${shortNumber(day[figure])} ${figure}`);
    return el("rect", { x: index + 0.12, width: 0.76, y: 100 - height, height }, tip);
  });
  const axis = [days[0]?.name, `highest: ${shortNumber(most)}`, days.at(-1)?.name].map((text) => el("span", "", text));
  return [el("h2", "", title), el("div", "card chart", drawing(days.length, bars), el("p", "about", axis))];
};

const figuresHtml = (all: Figures): Html => {
  const head = el(
    "tr",
    "",
    el("th", "", all.title),
    all.headings.map((text) => el("th", "right", text)),
    el("td", "share"),
  );
  const body = withShares(all, rowsShown).map(({ name, amounts, share }) =>
    el(
      "tr",
      "",
      el("td", "", name),
      amounts.map((amount) => el("td", { class: "right", title: String(amount) }, shortNumber(amount))),
      el("td", "share", drawing(1, el("rect", { width: share, height: 100 }))),
    ),
  );
  const cut = all.rows.length > rowsShown && el("span", "soft", ` · ${rowsShown} of ${all.rows.length}`);
  return [
    el("h2", "", `By ${all.title.toLowerCase()}`, cut),
    el("div", "card figures", el("table", "", el("thead", "", head), el("tbody", "", body))),
  ];
};

export const statsHtml = (stats: Stats): Html => {
  const { total, days } = stats;
  if (days.length === 0) return nothing("No turns have been recorded yet.");
  const totals = Object.entries({
    turns: total.turns,
    "tool calls": total.toolCalls,
    "input tokens": total.input,
    "output tokens": total.output,
    "read from cache": total.cacheRead,
    "written to cache": total.cacheWrite,
  });
  const recent = calendar(days, chartDays);
  return [
    el(
      "div",
      "totals",
      totals.map(([label, amount]) => el("div", "card", el("strong", "", shortNumber(amount)), label)),
    ),
    columns("Turns each day", recent, "turns"),
    columns("Tokens each day", recent, "tokens"),
    figuresOf(stats).map(figuresHtml),
  ];
};
