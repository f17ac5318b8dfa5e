// Drawing charts as they come into view. Each entry of CHARTS turns data into traces and a layout.
"use strict";

const CHARTS = {};
const INK = "#1c2630";
const BLUE = "#1f5f8f";
const PALE_BLUE = "rgba(31, 95, 143, 0.2)";
const GREY = "#7b8794";
const RED = "#b3261e";
const AMBER = "#a86400";

// Plotly reads some HTML in labels and hovers.
function plain(text) {
  return String(text).replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

function series(rows, x, y, trace) {
  const known = rows.filter((row) => row[y] !== null);
  return { x: known.map((row) => row[x]), y: known.map((row) => row[y]), mode: "lines", ...trace };
}

// The shaded range between the columns p10 and p90, and the median through it.
function fan(rows, x, name) {
  const edge = { line: { width: 0 }, hoverinfo: "skip" };
  const whole = rows.filter((row) => row.p10 !== null && row.p90 !== null);
  return [
    series(whole, x, "p10", { ...edge, showlegend: false }),
    series(whole, x, "p90", { ...edge, fill: "tonexty", fillcolor: PALE_BLUE, name: "80% range" }),
    series(rows, x, "p50", { name, line: { color: BLUE, width: 2.5 } }),
  ];
}

// Labelled vertical lines, as part of a layout. Plotly places labels on a log axis by exponent.
function uprights(marks, { shapes = [], isLog = false } = {}) {
  const lines = marks.map(({ x, color = INK }) => ({
    type: "line", x0: x, x1: x, yref: "paper", y0: 0, y1: 1, line: { color, width: 1, dash: "dot" },
  }));
  const annotations = marks.map(({ x, text, color = INK, ...placing }) => ({
    x: isLog ? Math.log10(x) : x, text, font: { size: 11, color }, showarrow: false, borderpad: 0,
    yref: "paper", y: 1, yanchor: "top", xanchor: "right", textangle: -90, ...placing,
  }));
  return { shapes: [...shapes, ...lines], annotations };
}

function axis({ title, ...rest } = {}) {
  return {
    title: { text: title, standoff: 8 }, gridcolor: "#e8ecef", zeroline: false,
    automargin: true, fixedrange: true, ...rest,
  };
}

function draw(holder) {
  const { traces, xaxis, yaxis, ...layout } = CHARTS[holder.dataset.chart](dataIn(holder), holder);
  if (layout.height) holder.style.height = `${layout.height}px`;
  holder.plot ??= holder.appendChild(element("div"));
  holder.drawnWidth = holder.clientWidth;
  Plotly.newPlot(holder.plot, traces, {
    width: holder.clientWidth,
    height: holder.clientHeight,
    font: { family: getComputedStyle(holder).fontFamily, size: 12, color: INK },
    margin: { l: 45, r: 10, t: 10, b: 35 },
    legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom", traceorder: "normal" },
    hovermode: "closest",
    dragmode: false,
    xaxis: axis(xaxis),
    yaxis: axis(yaxis),
    ...layout,
  }, { displayModeBar: false, showTips: false });
}

document.addEventListener("DOMContentLoaded", () => {
  const holders = [...document.querySelectorAll(".chart")];
  const fit = (holder) => holder.drawnWidth === holder.clientWidth || draw(holder);
  const refit = () => holders.filter((holder) => holder.plot).forEach(fit);
  const watcher = new IntersectionObserver(
    (seen) => seen.forEach((entry) => entry.isIntersecting && fit(entry.target)),
    { rootMargin: "400px" },
  );
  holders.forEach((holder) => watcher.observe(holder));
  addEventListener("resize", refit);
  // Browsers do not redraw for paper, so the page takes the paper's width first.
  addEventListener("beforeprint", () => {
    document.body.classList.add("printing");
    holders.forEach(fit);
  });
  addEventListener("afterprint", () => {
    document.body.classList.remove("printing");
    refit();
  });
});
