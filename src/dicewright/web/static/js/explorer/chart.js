// Draws the library's chart data in the page's own colours.

import { h } from "../lib/dom.js";

const [WIDTH, HEIGHT] = [360, 210];
const EDGE = { left: 54, right: 12, top: 16, bottom: 40 };
const DASHES = ["none", "7 4", "2 3", "9 3 2 3"];
const MOST_BARS = 80;

const colour = (index) => `var(--series-${(index % 6) + 1})`;

/** Round steps that cover the values and zero. */
function ticks(values) {
  const low = values.reduce((a, b) => Math.min(a, b), 0);
  const high = values.reduce((a, b) => Math.max(a, b), 0) || (low ? 0 : 1);
  const power = 10 ** Math.floor(Math.log10((high - low) / 5));
  const step = [1, 2, 5, 10].map((n) => n * power).find((n) => (high - low) / n <= 5.001);
  const [first, last] = [Math.floor(low / step + 1e-9), Math.ceil(high / step - 1e-9)];
  return Array.from({ length: last - first + 1 }, (_, index) => (first + index) * step);
}

function tickText(value, chance) {
  const text = String(Number((chance ? value * 100 : value).toPrecision(6)));
  return chance ? `${text}%` : text;
}

export function plot(chart) {
  const marks = ticks(chart.series.flatMap((series) => series.values));
  const [low, high] = [marks[0], marks.at(-1)];
  const slot = (WIDTH - EDGE.left - EDGE.right) / Math.max(1, chart.x.length);
  const x = (index) => EDGE.left + slot * (index + 0.5);
  const y = (value) => EDGE.top + ((high - value) / (high - low)) * (HEIGHT - EDGE.top - EDGE.bottom);
  const longest = chart.x.reduce((most, name) => Math.max(most, name.length), 1);
  const least = (longest * 7.5 + 10) / slot;
  const every = [1, 2, 5, 10, 20, 50, 100, 200, 500].find((step) => step >= least) ?? Math.ceil(least);
  const first = Number.isInteger(Number(chart.x[0])) ? Number(chart.x[0]) : 0;
  const asBars = chart.kind === "bars" && chart.x.length * chart.series.length <= MOST_BARS;
  const place = { x, y, slot, names: chart.x, count: chart.series.length };
  const middle = (EDGE.top + HEIGHT - EDGE.bottom) / 2;
  return h(
    "figure.chart",
    h(
      "svg",
      { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": `Chart: ${chart.title}` },
      marks.map((mark) => [
        h("line.rule", { x1: EDGE.left, x2: WIDTH - EDGE.right, y1: y(mark), y2: y(mark) }),
        h("text", { x: EDGE.left - 6, y: y(mark) + 4, "text-anchor": "end" }, tickText(mark, !chart.y_label)),
      ]),
      chart.x.map((name, i) => (first + i) % every === 0 && h("text.mid", { x: x(i), y: HEIGHT - 24 }, name)),
      h("text.mid", { x: (EDGE.left + WIDTH - EDGE.right) / 2, y: HEIGHT - 5 }, chart.x_label),
      h("text.mid", { transform: `translate(10 ${middle}) rotate(-90)` }, chart.y_label || "Chance"),
      chart.series.map((series, index) => (asBars ? bars : curve)(series, index, place)),
    ),
    chart.series.length > 1 && legend(chart.series),
  );
}

function bars(series, index, { x, y, slot, names, count }) {
  const width = (slot * 0.8) / count;
  return series.values.map((value, i) => {
    const left = x(i) - slot * 0.4 + index * width;
    const box = { x: left, y: Math.min(y(value), y(0)), width, height: Math.abs(y(value) - y(0)) };
    return h(
      "g",
      h("rect", { ...box, rx: 1.5, fill: colour(index) }, h("title", `${names[i]}: ${series.shown[i]}`)),
      width > 34 && h("text.mid.figure", { x: left + width / 2, y: box.y - 4 }, series.shown[i]),
    );
  });
}

const stroke = (index) => ({ stroke: colour(index), "stroke-dasharray": DASHES[index % DASHES.length] });

function curve(series, index, { x, y, names }) {
  const points = series.values.map((value, i) => `${x(i)},${y(value)}`).join(" ");
  const dot = (value, i) =>
    h(
      "circle",
      { cx: x(i), cy: y(value), r: 3.2, fill: colour(index) },
      h("title", `${series.name}, ${names[i]}: ${series.shown[i]}`),
    );
  return h("g", h("polyline", { points, ...stroke(index) }), names.length <= 40 && series.values.map(dot));
}

function legend(all) {
  const sample = (index) =>
    h("svg", { viewBox: "0 0 26 8", "aria-hidden": true }, h("polyline", { points: "0,4 26,4", ...stroke(index) }));
  return h("figcaption", all.map((series, index) => h("span", sample(index), series.name)));
}

/** A few chances with long names read best as a table with a bar in each row. */
export function meters({ title, x, series: [{ values, shown }] }) {
  const row = (name, i) =>
    h(
      "tr",
      h("th", { scope: "row" }, name),
      h("td.track", h("div", h("span", { style: { width: `${values[i] * 100}%` } }))),
      h("td.number", shown[i]),
    );
  return h("table.meters", { "aria-label": title }, h("tbody", x.map(row)));
}

export function table(label, head, rows, { figures = true } = {}) {
  const cell = (tag) => (text, i) => h(tag, { class: figures && i > 0 && "number" }, text);
  return h(
    ".figures",
    { tabindex: 0, role: "group", "aria-label": label },
    h("table", h("thead", h("tr", head.map(cell("th")))), h("tbody", rows.map((row) => h("tr", row.map(cell("td")))))),
  );
}
