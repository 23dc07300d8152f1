// Saves a chart with its title and source, which the page shows outside the figure.
window.dash_clientside = Object.assign(window.dash_clientside || {}, {
  charts: {
    saveImage(_pngClicks, _svgClicks, caption) {
      const [trigger] = window.dash_clientside.callback_context.triggered;
      if (!trigger || !trigger.value) return;
      const { part, chart } = window.dash_clientside.callback_context.triggered_id;
      const plot = document.querySelector(`#chart-${chart} .js-plotly-plot`);
      const layout = {
        ...plot.layout,
        title: {
          text: caption.title,
          subtitle: { text: caption.subtitle },
          x: 0.01,
          y: 1,
          yanchor: "top",
          pad: { t: 24 },
        },
        margin: { ...plot.layout.margin, t: 110, r: 24 },
      };
      window.Plotly.downloadImage(
        { data: plot.data, layout },
        { format: part, filename: caption.file, width: 1200, height: 600, scale: part === "png" ? 2 : 1 },
      );
    },
  },
});
