export const stylesheet = `
:root {
  color-scheme: light dark; --page: #fbfaf8; --card: #fff; --sunk: #f3f1ed; --line: #e0ddd6; --ink: #22211f;
  --soft: #68655f; --accent: #2456c7; --tint: #edf2fd; --good: #176f37; --good-tint: #e3f6e8; --bad: #b42a24;
  --bad-tint: #fdeceb; --warn: #855a00; --warn-tint: #fcf1cf;
  --mono: ui-monospace, SFMono-Regular, Menlo, Consolas, "DejaVu Sans Mono", monospace;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #141518; --card: #1b1d21; --sunk: #23262b; --line: #32353c; --ink: #e4e5e8; --soft: #9da1ab;
    --accent: #86abff; --tint: #1e273b; --good: #72d391; --good-tint: #172e20; --bad: #ff928a; --bad-tint: #3a1e1e;
    --warn: #e9c066; --warn-tint: #3a3016;
  }
}
* { box-sizing: border-box }
body {
  margin: 0; background: var(--page); color: var(--ink); font: 15px/1.55 Inter, system-ui, sans-serif;
  overflow-wrap: anywhere;
}
a { color: var(--accent); text-decoration: none }
a:hover, .prose a { text-decoration: underline }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 1px }
[id] { scroll-margin-top: 5rem }
h1 { font-size: 1.45rem; line-height: 1.3; margin: 0 0 .25rem; letter-spacing: -.01em }
h2 { font-size: 1rem; margin: 1.75rem 0 .5rem }
code, pre, .mono { font-family: var(--mono); font-size: .8125rem }
pre {
  margin: 0; padding: .6rem .8rem; background: var(--sunk); white-space: pre-wrap; max-height: 34rem;
  overflow: auto; tab-size: 4; line-height: 1.5;
}
mark { background: var(--warn-tint); color: inherit; font-weight: 600; border-radius: 2px }
img {
  max-width: 100%; max-height: 22rem; border: 1px solid var(--line); border-radius: 6px; margin-top: .5rem;
  display: block;
}
input, select, button {
  font: inherit; font-size: .875rem; color: inherit; background: var(--card); border: 1px solid var(--line);
  border-radius: 6px; padding: .3rem .6rem; min-width: 0;
}
button { cursor: pointer; background: var(--sunk); white-space: nowrap }
progress { width: 100%; accent-color: var(--accent) }
input[type=number] { width: 5.5rem }
form { display: flex; gap: .4rem; align-items: center; margin: 0 }
ins, del { text-decoration: none }
ins { color: var(--good) }
del { color: var(--bad) }
main { max-width: 62rem; margin: 0 auto; padding: 1.5rem 1.25rem 4rem }
main:focus { outline: none }
.soft, time { color: var(--soft) }
time { white-space: nowrap }
.about { color: var(--soft); font-size: .875rem; margin: 0 0 1rem }
.right { text-align: right }
.center { text-align: center }
.skip { position: absolute; left: -99rem }
.skip:focus { left: .5rem; top: .5rem; background: var(--card); padding: .4rem; z-index: 2 }
.top { background: var(--card); border-bottom: 1px solid var(--line) }
.top > div {
  max-width: 62rem; margin: 0 auto; padding: .55rem 1.25rem; display: flex; flex-wrap: wrap; gap: .4rem .7rem;
  align-items: center;
}
.top a { color: inherit; font-weight: 500 }
.top .brand { font: 700 1.05rem var(--mono); color: var(--accent) }
.top form { margin-left: auto; flex: 0 1 20rem }
.top input { width: 100%; background: var(--page) }
.tabs {
  display: flex; gap: 1.25rem; border-bottom: 1px solid var(--line); margin: .75rem 0 1.25rem; flex-wrap: wrap;
  row-gap: 0;
}
.tabs a { color: var(--soft); padding: .4rem 0; margin-bottom: -1px; font-weight: 500 }
.tabs [aria-current] { color: var(--ink); border-bottom: 2px solid var(--accent) }
.pager { display: flex; flex-wrap: wrap; gap: .5rem 1rem; align-items: center; margin: 1rem 0; font-size: .875rem }
.pager form { margin-left: auto }
.filters { flex-wrap: wrap; margin-bottom: 1rem }
.filters input { flex: 1 1 7.5rem; width: 0 }
.filters [type=search] { flex: 4 1 15rem }
.badge {
  font-size: .75rem; font-weight: 500; padding: .1rem .5rem; border-radius: 1rem; background: var(--sunk);
  color: var(--soft); white-space: nowrap;
}
.badge.good { background: var(--good-tint); color: var(--good) }
.badge.bad { background: var(--bad-tint); color: var(--bad) }
.badge.warn { background: var(--warn-tint); color: var(--warn) }
.card, .turn { background: var(--card); border: 1px solid var(--line); border-radius: 10px; margin: 0 0 1.25rem }
.empty { padding: 2rem; text-align: center; color: var(--soft) }
.rows { list-style: none; padding: 0 }
.rows > li { display: flex; gap: .15rem 1rem; align-items: baseline; padding: .6rem 1rem }
.rows > li + li { border-top: 1px solid var(--line) }
.rows .what { flex: 1; min-width: 0 }
.what > a:hover { color: var(--accent) }
.what > a {
  color: inherit; font-weight: 500; display: block; white-space: nowrap; overflow: hidden;
  text-overflow: ellipsis;
}
.rows .about { margin: 0; font-size: .8125rem }
.rows .aside {
  font-size: .8125rem; color: var(--soft); display: flex; flex-wrap: wrap; gap: .75rem; align-items: baseline;
}
.rows .lead { flex: 0 0 4rem; color: var(--soft) }
.snippet { font-size: .875rem }
.turn { padding: .75rem 1rem 1rem 3rem }
.turn > header {
  display: flex; flex-wrap: wrap; gap: .2rem .6rem; align-items: baseline; margin-left: -2rem;
  font-size: .8125rem; color: var(--soft);
}
.turn h2 { margin: 0; font-size: .875rem }
.turn.gone { border-style: dashed; background: none }
.event { position: relative; margin-top: .7rem }
.event.folded + .event.folded { margin-top: .25rem }
.number {
  position: absolute; left: -2.9rem; width: 2.3rem; top: .3rem; text-align: right;
  font: .6875rem/1.6 var(--mono); color: var(--soft);
}
.event.prompt { background: var(--tint); border-radius: 8px; padding: .55rem .85rem }
.prompt > .number { top: .8rem }
.folded > .number { top: .45rem }
.event:target, .event.chosen { outline: 2px solid var(--warn); outline-offset: 3px; border-radius: 6px }
.event.error { color: var(--bad) }
.event.interrupt { color: var(--warn) }
.event > .badge { float: right; margin: .3rem .4rem }
.seam { border-left: 3px solid var(--accent); padding: .3rem .9rem; margin: 0 0 1.25rem }
.seam > .prose { margin-top: .4rem }
details { border: 1px solid var(--line); border-radius: 7px; font-size: .875rem }
details > :last-child:not(summary) { border-radius: 0 0 6px 6px }
summary {
  cursor: pointer; padding: .25rem .7rem; display: flex; gap: .6rem; align-items: baseline; white-space: nowrap;
  border-radius: 6px;
}
summary:hover { background: var(--sunk) }
summary::before { content: "▸"; color: var(--soft) }
[open] > summary::before { content: "▾" }
summary strong { font-weight: 600; max-width: 60%; overflow: hidden; text-overflow: ellipsis; flex: none }
.gist { flex: 1; min-width: 0; overflow: hidden; text-overflow: ellipsis; color: var(--soft) }
.size { font: .75rem var(--mono) }
details > .prose, details > p { padding: .5rem .8rem; margin: 0 }
details > :not(summary) { border-top: 1px solid var(--line) }
.result > pre { background: none }
.result > img, .result > p { margin: .5rem .8rem }
.diff { padding: .4rem 0; background: none }
.diff code > * { display: block; padding: 0 .8rem 0 1.8rem; text-indent: -1rem }
.diff ins { background: var(--good-tint) }
.diff del { background: var(--bad-tint) }
.hunk { color: var(--accent) }
.prose :is(p, ul, ol, pre, table, blockquote) { margin: .55rem 0 }
.prose > :first-child { margin-top: 0 }
.prose > :last-child { margin-bottom: 0 }
.prose :is(ul, ol) { padding-left: 1.5rem }
.prose li > :is(ul, ol) { margin: 0 }
.prose h3 { font-size: 1.05rem; margin: 1rem 0 .3rem }
.prose h4 { margin: .8rem 0 .3rem }
.prose pre { border-radius: 6px; border: 1px solid var(--line) }
:not(pre) > code { background: var(--sunk); padding: .1em .3em; border-radius: 4px }
.prose blockquote { border-left: 3px solid var(--line); padding-left: .8rem; color: var(--soft) }
hr { border: 0; border-top: 1px solid var(--line) }
.prose table { display: block; overflow: auto; overflow-wrap: normal }
.prose :is(th, td) { border: 1px solid var(--line) }
.target { text-decoration: underline dotted }
.typed { white-space: pre-wrap }
.turn > footer { margin-top: 1rem; font-size: .875rem }
table { border-collapse: collapse; font-size: .875rem }
th, td { padding: .3rem .7rem }
th:not([class]) { text-align: left }
.figures { padding: .4rem; overflow-x: auto }
.figures table { width: 100%; font-variant-numeric: tabular-nums }
.figures th { color: var(--soft); font-weight: 500 }
.figures .right { white-space: nowrap; width: 6.5rem }
.figures td:first-child { min-width: 7.5rem }
.figures .share { width: 28% }
.share svg { width: 100%; height: .6rem; display: block }
rect { fill: var(--accent) }
.chart, .padded { padding: 1rem }
.chart svg { width: 100%; height: 6rem; display: block; border-bottom: 1px solid var(--line) }
.chart p { display: flex; justify-content: space-between; gap: 1rem; margin: .3rem 0 0 }
.totals { display: grid; grid-template-columns: repeat(auto-fit, minmax(8rem, 1fr)); gap: .75rem }
.totals .card { padding: .7rem 1rem; margin: 0; font-size: .8125rem; color: var(--soft) }
.totals strong { display: block; font-size: 1.45rem; color: var(--ink) }
.graph { display: flex; padding: .5rem 1rem .5rem .5rem; overflow-x: auto }
.graph svg { flex: none }
.graph ol { list-style: none; margin: 0; padding: 0; flex: 1; min-width: 17rem }
.graph li { height: 34px; display: flex; align-items: center; gap: .6rem; white-space: nowrap; font-size: .875rem }
.graph .gist { color: inherit }
.graph time { font-size: .8125rem }
.graph path { fill: none; stroke: currentColor; stroke-width: 2 }
.graph circle { fill: currentColor; stroke: currentColor; stroke-width: 2 }
.graph .hollow { fill: var(--card) }
.graph .skips { stroke-dasharray: 2 4 }
.head {
  border: 1px solid; border-radius: 1rem; padding: 0 .55rem; font: 600 .75rem/1.7 var(--mono); max-width: 40%;
  overflow: hidden; text-overflow: ellipsis; flex: none;
}
.lane0 { color: var(--accent) }
.lane1 { color: var(--good) }
.lane2 { color: var(--warn) }
.lane3 { color: var(--bad) }
.lane4 { color: var(--soft) }
@media (max-width: 40rem) {
  main { padding: 1rem .6rem 3rem }
  .top > div { padding: .5rem .6rem }
  .top form { flex: 1 0 100% }
  .tabs { gap: 0 .9rem; font-size: .875rem }
  .turn { padding: .6rem .6rem .8rem 2rem }
  .turn > header { margin-left: -1.3rem }
  .number { left: -2rem; width: 1.7rem }
  .rows > li { flex-wrap: wrap }
  .rows .what { flex-basis: 65% }
  .what > a { white-space: normal; display: -webkit-box; -webkit-box-orient: vertical; -webkit-line-clamp: 2 }
  .rows .aside { flex-basis: 100% }
  .rows .lead ~ .aside { padding-left: 5rem }
  .graph time, .share { display: none }
}
`;
