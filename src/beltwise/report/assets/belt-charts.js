// A conveyor's belts: the forecast, the surveys, the tonnes, and the table of readings.
"use strict";

const SURVEYS = JSON.parse(document.getElementById("surveys")?.textContent ?? "[]").map((survey) => ({
  ...survey,
  readings: survey.readings.map(([position, mm, isBound, isUsed, reason, cell]) => (
    { ...survey, position, mm, isBound, isUsed, reason, cell }
  )),
}));
const READINGS = SURVEYS.flatMap((survey) => survey.readings);
const PICKER = document.getElementById("section");
const SECTIONS = [...groups(READINGS.filter((r) => r.isUsed), (r) => `${r.belt_id}\n${r.section}`)];

function groups(rows, keyOf) {
  const found = new Map();
  for (const row of rows) (found.get(keyOf(row)) ?? found.set(keyOf(row), []).get(keyOf(row))).push(row);
  return found.values();
}

function lowest(readings) {
  return readings.reduce((low, reading) => (reading.mm < low.mm ? reading : low));
}

function hover(r) {
  const source = [r.source_file, r.source_sheet, r.cell].filter(Boolean).join(", ");
  const cover = `${r.isBound ? "under " : ""}${r.mm} mm at ${r.position} mm`;
  return `${day(r.test_date)}: ${cover}<br>${plain(source)}`;
}

function readingTrace(readings, x, trace) {
  return series(readings, x, "mm", { text: readings.map(hover), hoverinfo: "text", ...trace });
}

function limitLine(mm) {
  return {
    type: "line", xref: "paper", x0: 0, x1: 1, y0: mm, y1: mm, line: { color: RED, width: 1.5 },
    label: { text: `Limit ${mm} mm`, textposition: "start", yanchor: "top", font: { color: RED } },
  };
}

function pickedSurveys() {
  const surveys = [...groups(SECTIONS[PICKER.value] ?? [], (reading) => reading.test_date)];
  return surveys.map((readings) => readings.sort((a, b) => a.position - b.position));
}

CHARTS.forecast = ({ belt_id, limit, shutdown, curve }) => {
  const readings = READINGS.filter((r) => r.belt_id === belt_id && r.isUsed);
  const lows = [...groups(readings, (r) => r.test_date)].map(lowest);
  const baseline = (column, name, dash) => series(curve, "date", column, { name, line: { color: GREY, width: 1.5, dash } });
  const top = readings.reduce((most, r) => Math.max(most, r.mm), Math.max(limit, ...curve.map((point) => point.p90)));
  const symbol = lows.map((r) => (r.isBound ? "triangle-down" : "circle"));
  const dates = [{ x: AS_OF, text: "Today" }, { x: shutdown, text: "Shutdown", color: AMBER, xanchor: "left" }];
  return {
    traces: [
      ...fan(curve, "date", "Forecast"),
      baseline("site_practice", "Line through the lowest", "dash"),
      baseline("steepest_line", "Steepest position", "dot"),
      readingTrace(readings, "test_date", { name: "Readings", mode: "markers", marker: { color: "#b8c2cc", size: 4 } }),
      readingTrace(lows, "test_date", { name: "Lowest reading", mode: "markers", marker: { color: INK, size: 8, symbol } }),
    ],
    height: 380,
    ...uprights(dates.filter((mark) => mark.x), { shapes: [limitLine(limit)] }),
    xaxis: { type: "date", hoverformat: "%-d %b %Y" },
    yaxis: { title: "Top cover, mm", range: [-0.3, top + 1] },
  };
};

CHARTS.profiles = ({ limit }) => ({
  traces: pickedSurveys().map((readings, index, all) => {
    const isLatest = index === all.length - 1;
    const color = isLatest ? INK : `rgba(31, 95, 143, ${0.25 + (0.6 * index) / all.length})`;
    return readingTrace(readings, "position", {
      name: day(readings[0].test_date),
      showlegend: isLatest || index === 0,
      mode: isLatest || readings.length === 1 ? "lines+markers" : "lines",
      line: { color, width: isLatest ? 2.5 : 1.2 },
      marker: { size: readings.map((r) => (r.isBound ? 11 : 5)), symbol: readings.map((r) => (r.isBound ? "triangle-down" : "circle")), opacity: 1, line: { width: 0 } },
    });
  }),
  showlegend: true,
  shapes: limit === null ? [] : [limitLine(limit)],
  xaxis: { title: "Position from the edge, mm" },
  yaxis: { title: "Top cover, mm", rangemode: "tozero" },
});

CHARTS.heatmap = ({ limit }) => {
  const surveys = pickedSurveys();
  const readings = surveys.flat();
  // Surveys with no tonnes between them, or unknown tonnes, can only be told apart by date.
  const hasTonnes = surveys.length > 1 && surveys.every(([r], i) => r.cumulative_mt !== null && (i === 0 || r.cumulative_mt > surveys[i - 1][0].cumulative_mt));
  return {
    traces: [{
      type: "heatmap",
      x: readings.map((r) => r.position),
      y: readings.map((r) => (hasTonnes ? r.cumulative_mt : day(r.test_date))),
      z: readings.map((r) => r.mm),
      // Darkest at the limit, or a new belt's noise would look like wear.
      zmin: limit ?? 0,
      zmax: Math.max((limit ?? 0) + 1, ...readings.map((r) => r.mm)),
      hoverongaps: false,
      hovertemplate: "%{z} mm at %{x} mm, %{y}<extra></extra>",
      colorscale: [[0, "#3b0a0a"], [0.35, "#b3451e"], [0.7, "#eebb6d"], [1, "#fbf6e9"]],
      colorbar: { title: { text: "mm" }, thickness: 12, outlinewidth: 0 },
    }],
    plot_bgcolor: "#cfd6dc",
    xaxis: { title: "Position from the edge, mm", showgrid: false },
    yaxis: { showgrid: false, ...(hasTonnes ? { title: "Mt since the first survey" } : { title: "Survey", type: "category" }) },
  };
};

CHARTS.dateHistory = (history) => {
  const traces = fan(history, "as_of", "Likely wear-out");
  traces[2].mode = "lines+markers";
  return { traces, height: 240, xaxis: { type: "date", title: "Day of the run", tickformat: "%-d %b %Y", nticks: 5 }, yaxis: { type: "date" } };
};

CHARTS.throughput = ({ months, mt, installs }) => ({
  traces: [{ type: "bar", x: months, y: mt, xperiod: "M1", marker: { color: "#a9c6dc" }, hovertemplate: "%{x|%b %Y}: %{y:.2f} Mt<extra></extra>" }],
  height: 200,
  ...uprights(installs.filter((x) => x >= months[0]).map((x) => ({ x, text: "New belt" }))),
  xaxis: { type: "date" },
  yaxis: { title: "Mt" },
});

function offerSections() {
  // The newest belt first, and its thinnest section.
  SECTIONS.sort((a, b) => ALPHABET.compare(b[0].install_date, a[0].install_date) || lowest(a).mm - lowest(b).mm);
  SECTIONS.forEach(([first], value) =>
    PICKER.append(element("option", { value }, `Installed ${day(first.install_date)}: ${first.section}`)),
  );
  PICKER.onchange = () => PICKER.closest("section").querySelectorAll(".chart").forEach(draw);
}

function listReadings() {
  const newestFirst = [...SURVEYS].reverse().flatMap((survey) => survey.readings);
  const column = (title, kind, valueOf, digits = 0) => ({ title, kind, digits, values: newestFirst.map(valueOf) });
  new Grid(document.getElementById("readings"), [
    column("Surveyed", "date", (r) => r.test_date),
    column("Installed", "date", (r) => r.install_date),
    column("Position, mm", "number", (r) => r.position),
    column("Cover, mm", "number", (r) => r.mm, 2),
    column("Left out of rates", "words", (r) => (r.isBound ? "bound: cover is less" : r.reason)),
    column("In forecast", "text", (r) => r.isUsed),
    column("File", "prose", (r) => r.source_file),
    column("Sheet", "text", (r) => r.source_sheet),
    column("Cell", "text", (r) => r.cell),
  ]);
}

if (SURVEYS.length) {
  offerSections();
  listReadings();
}
