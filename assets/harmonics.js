// A drag across a chart becomes a range of seconds here, which saves asking the server.
(() => {
  // Plotly gives seconds, or a time without a zone and without the parts that are zero.
  function seconds(position) {
    if (typeof position === "number") return position;
    const time = position.includes(":") ? position.replace(" ", "T") : `${position}T00:00`;
    return Date.parse(`${time}Z`) / 1000;
  }

  function selectRange(relayout, zero) {
    const ends = relayout?.["xaxis.range"] ?? [0, 1].map((at) => relayout?.[`xaxis.range[${at}]`]);
    if (!ends.includes(undefined)) {
      return ends.map((end) => seconds(end) - seconds(zero.position) + zero.time_s);
    }
    return relayout?.["xaxis.autorange"] ? null : window.dash_clientside.no_update;
  }

  window.dash_clientside = Object.assign(window.dash_clientside || {}, { harmonics: { selectRange } });
})();
