// Four mends to the way that Dash handles Plotly.
(() => {
  // dcc.Graph resizes every new chart, which draws it a second time and calls its zoom callback.
  function skipNeedlessResizes({ Plots }) {
    const resize = Plots.resize;
    Plots.resize = (plot) => {
      const { width, height } = plot._fullLayout ?? {};
      const fits = Math.abs(width - plot.clientWidth) <= 1 && Math.abs(height - plot.clientHeight) <= 1;
      return fits ? Promise.resolve(plot) : resize(plot);
    };
  }

  // Charts in the window are painted first. The others follow, one after each frame.
  function drawVisibleFirst(Plotly) {
    const react = Plotly.react;
    const nextFrame = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    let queue = Promise.resolve();
    Plotly.react = (plot, figure) => {
      const { top, bottom } = plot.getBoundingClientRect();
      if (bottom > 0 && top < innerHeight) return react(plot, figure);
      const drawn = queue.then(nextFrame).then(() => plot.isConnected && react(plot, figure));
      queue = drawn.catch(() => {});
      return drawn;
    };
  }

  // After a zoom, dcc.Graph hands Plotly the very figure that it has just drawn.
  function skipEchoes(Plotly) {
    const react = Plotly.react;
    const watched = new WeakSet();
    const zoomed = new WeakSet();
    Plotly.react = (plot, figure) => {
      if (zoomed.delete(plot) && figure.data === plot.data) return Promise.resolve(plot);
      return react(plot, figure).then((drawn) => {
        if (plot.on && !watched.has(plot)) plot.on("plotly_relayout", () => zoomed.add(plot));
        watched.add(plot);
        return drawn;
      });
    };
  }

  let library;
  Object.defineProperty(window, "Plotly", {
    configurable: true,
    get: () => library,
    set(loaded) {
      if (library) return;
      library = loaded;
      skipNeedlessResizes(library);
      drawVisibleFirst(library);
      skipEchoes(library);
    },
  });

  // Dash fetches Plotly when the first chart is due. The time spent on the overview is better.
  setTimeout(() => {
    const src = window._dashPlotlyJSURL;
    if (src && !document.querySelector(`script[src="${src}"]`)) {
      document.head.append(Object.assign(document.createElement("script"), { src }));
    }
  }, 2000);
})();
