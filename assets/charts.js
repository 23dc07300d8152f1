// Saves a chart with its title, source and period, which the page shows outside the figure.
(() => {
  window.gridlens = {
    // The page's dataset. A page that is filtered to a range says so in `data-selected-period`.
    source() {
      const { name = "", period = "", note = "" } = document.querySelector(".page-heading")?.dataset ?? {};
      const selected = document.querySelector("[data-selected-period]")?.dataset.selectedPeriod;
      return { name, period: selected || period, note };
    },
  };

  // Plotly pads an axis that it has ranged itself, so there the data give the period.
  function periodOnAxis({ layout, data }) {
    if (layout.xaxis?.type !== "date") return "";
    const times = data.flatMap((trace) => trace.x).filter((x) => typeof x === "string").sort();
    const ends = layout.xaxis.autorange && times.length ? [times[0], times.at(-1)] : layout.xaxis.range;
    const [start, end] = ends.map((time) => String(time).replace("T", " "));
    const length = start.slice(0, 15) === end.slice(0, 15) ? 19 : 16;
    return `${start.slice(0, length)} to ${end.slice(0, length)}`;
  }

  function saveImage(_pngClicks, _svgClicks, caption) {
    const [trigger] = window.dash_clientside.callback_context.triggered;
    if (!trigger || !trigger.value) return;
    const { part, chart } = window.dash_clientside.callback_context.triggered_id;
    const plot = document.getElementById(`chart-${chart}`).querySelector(".js-plotly-plot");
    const period = periodOnAxis(plot) || caption.period || window.gridlens.source().period;
    const note = caption.note.replaceAll("<", "&lt;");
    const subtitle = [caption.dataset, period, note].filter(Boolean).join(" · ");
    const layout = {
      ...plot.layout,
      // Large enough to read from the back of a room.
      font: { ...plot.layout.font, size: 16 },
      title: {
        text: caption.title,
        subtitle: { text: subtitle, font: { size: 15 } },
        x: 0.01,
        y: 1,
        yanchor: "top",
        pad: { t: 28 },
      },
      margin: { ...plot.layout.margin, t: 130, r: 24 },
    };
    window.Plotly.downloadImage(
      { data: plot.data, layout },
      { format: part, filename: caption.file, width: 1280, height: 720, scale: part === "png" ? 2 : 1 },
    );
  }

  window.dash_clientside = Object.assign(window.dash_clientside || {}, { charts: { saveImage } });
})();
