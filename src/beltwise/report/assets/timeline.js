// Every belt's wear-out range against its own shutdowns.
"use strict";

const TIMELINE_ROWS = 25;
const YEAR_MS = 365 * DAY_MS;

function showAllButton(holder, n) {
  const button = element("button", {}, `Show all ${n.toLocaleString("en")} belts`);
  button.onclick = () => {
    holder.showsAll = true;
    button.remove();
    draw(holder);
  };
  holder.after(button);
  return button;
}

CHARTS.timeline = (all, holder) => {
  const today = Date.parse(AS_OF);
  const near = all.filter((belt) => Date.parse(belt.p10) < today + 3 * YEAR_MS);
  const first = (near.length ? near : all).slice(0, TIMELINE_ROWS);
  if (all.length > first.length) holder.button ??= showAllButton(holder, all.length);
  const belts = (holder.showsAll ? all : first).map((belt, row) => ({
    ...belt,
    row,
    text: `${plain(belt.name)}: ${day(belt.p50)} (${day(belt.p10)} to ${day(belt.p90)})`,
  }));
  const latest = Math.max(today + 180 * DAY_MS, ...belts.map((b) => Date.parse(b.p50 ?? b.p10)));
  const span = Math.min(latest - today, 10 * YEAR_MS);
  const [start, end] = [today - span * 0.08, today + span * 1.25];
  // A date outside the axis is drawn as an arrow at its edge, so that no belt's row is empty.
  const side = ({ p50 }) => (Date.parse(p50) < start ? -1 : Date.parse(p50) <= end ? 0 : 1);
  const at = (iso) => new Date(Math.max(start, Math.min(end, iso ? Date.parse(iso) : end))).toISOString();
  const markers = (rows, column, name, marker) => ({
    x: rows.map((b) => at(b[column])), y: rows.map((b) => b.row), text: rows.map((b) => b.text),
    mode: "markers", hoverinfo: "text", cliponaxis: false, name, marker,
  });
  const shutdowns = belts.flatMap((belt) =>
    belt.shutdowns
      .filter(([date]) => Date.parse(date) <= end)
      .map(([date, name]) => ({ date, row: belt.row, isPlanned: date === belt.planned, text: `${plain(name ?? "Shutdown")}: ${day(date)}` })),
  );
  const shorten = (name) => (name.length > 20 ? `…${name.slice(-19)}` : name);
  return {
    traces: [
      {
        x: belts.flatMap((b) => [at(b.p10), at(b.p90), null]),
        y: belts.flatMap((b) => [b.row, b.row, null]),
        mode: "lines", hoverinfo: "skip", name: "80% range", line: { color: "#a9c6dc", width: 9 },
      },
      markers(belts.filter((b) => side(b) === 0), "p50", "Likely wear-out", { color: BLUE, size: 9 }),
      markers(belts.filter((b) => side(b) < 0), "p50", "Already past", { symbol: "triangle-left", color: RED, size: 10 }),
      markers(belts.filter((b) => side(b) > 0), "p50", "Later", { symbol: "triangle-right", color: BLUE, size: 10 }),
      markers(shutdowns, "date", "Shutdown", { symbol: "line-ns-open", color: GREY, size: 7 }),
      markers(shutdowns.filter((s) => s.isPlanned), "date", "Planned change", { symbol: "diamond-open", color: INK, size: 10, line: { width: 2 } }),
    ],
    height: 90 + 20 * belts.length,
    ...uprights([{ x: AS_OF, text: "Today", color: RED, y: 0, xanchor: "left", yanchor: "bottom", textangle: 0 }]),
    xaxis: { type: "date", range: [at("1900-01-01"), at(null)] },
    yaxis: {
      range: [belts.length + 0.3, -0.6],
      ticklabelstandoff: 8,
      tickvals: belts.map((b) => b.row),
      ticktext: belts.map((b) => `<a href="${b.page}" target="_self">${plain(shorten(b.name))}</a>`),
    },
  };
};
