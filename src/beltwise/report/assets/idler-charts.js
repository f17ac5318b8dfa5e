// The evidence for an idler's alarm. Levels are RMS, in thousandths of g.
"use strict";

CHARTS.trend = (recordings) => {
  const assessed = recordings.filter((recording) => recording.state !== "not_assessed");
  const marked = (state, name, symbol, color) =>
    series(assessed.filter((recording) => recording.state === state), "at", "overall", {
      name, mode: "markers", marker: { symbol, color, size: 8 },
    });
  return {
    traces: [
      series(assessed, "at", "overall", { name: "Overall", line: { color: BLUE, width: 2 } }),
      series(assessed, "at", "envelope", { name: "Envelope", line: { color: GREY, width: 1.5, dash: "dash" } }),
      marked("watch", "Watch", "diamond", AMBER),
      marked("alarm", "Alarm", "triangle-up", RED),
    ],
    xaxis: { type: "date", tickformat: "%-d %b", hoverformat: "%-d %b %Y %H:%M", nticks: 5 },
    yaxis: { title: "mg", rangemode: "tozero" },
  };
};

CHARTS.spectrum = ({ kind, hz, now, before, marks }) => {
  const line = (y, name, color, width) => ({ x: hz, y, name, mode: "lines", line: { color, width }, hovertemplate: "%{y} mg at %{x} Hz" });
  const traces = [line(before ?? [], "When last normal", "#b8c2cc", 1), line(now, "Now", BLUE, 1.5)];
  if (kind !== "envelope") return { traces, xaxis: { title: "Hz" }, yaxis: { title: "mg", type: "log", dtick: 1 } };
  const defects = Object.entries(marks).filter(([, frequency]) => frequency);
  const highest = Math.max(...now, ...(before ?? []));
  return {
    traces,
    ...uprights(defects.map(([text, x]) => ({ x, text })), { isLog: true }),
    xaxis: { title: defects.length ? "Hz" : "Hz (roll speed unknown, so no defect frequencies)", type: "log", tickvals: [2, 5, 10, 20, 50, 100, 200, 500] },
    yaxis: { title: "mg", range: [0, highest * 1.45] },
  };
};
