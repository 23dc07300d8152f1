// dcc.Graph resizes every new chart, which draws it a second time and calls its zoom callback.
// Plotly is loaded on demand, so it is mended when it arrives.
Object.defineProperty(window, "Plotly", {
  configurable: true,
  set(Plotly) {
    Object.defineProperty(window, "Plotly", { value: Plotly, writable: true });
    const resize = Plotly.Plots.resize;
    Plotly.Plots.resize = (plot) => {
      const { width, height } = plot._fullLayout ?? {};
      const fits = Math.abs(width - plot.clientWidth) <= 1 && Math.abs(height - plot.clientHeight) <= 1;
      return fits ? Promise.resolve(plot) : resize(plot);
    };
  },
});
