// Sends dropped files to the server as streams. dcc.Upload would hold them in memory as base64.
(() => {
  const show = (id, props) => window.dash_clientside.set_props(id, props);
  const dropZone = () => document.getElementById("data-drop");
  let isSending = false;

  const send = (file, onProgress) =>
    new Promise((resolve, reject) => {
      // Unlike fetch, XMLHttpRequest reports an upload's progress.
      const request = new XMLHttpRequest();
      request.open("POST", `/data/uploads?name=${encodeURIComponent(file.name)}`);
      request.upload.onprogress = (event) => onProgress(event.loaded);
      request.onload = () =>
        request.status === 200
          ? resolve(JSON.parse(request.responseText).id)
          : reject(new Error(request.responseText));
      request.onerror = () =>
        reject(new Error(`${file.name} could not be sent. Drop files, not a folder, and try again.`));
      request.send(file);
    });

  async function sendAll(files) {
    const tooLarge = files.find((file) => file.size > Number(dropZone().dataset.limitBytes));
    if (tooLarge) throw new Error(`${tooLarge.name} ${dropZone().dataset.tooLarge}`);
    const totalBytes = files.reduce((sum, file) => sum + file.size, 0) || 1;
    const ids = [];
    let sentBytes = 0;
    for (const file of files) {
      show("data-progress-text", { children: `Sending ${file.name}` });
      const report = (bytes) =>
        show("data-progress", { value: String((100 * (sentBytes + bytes)) / totalBytes) });
      report(0);
      ids.push(await send(file, report));
      sentBytes += file.size;
    }
    return ids;
  }

  async function take(files) {
    if (!files.length || isSending || !dropZone()) return;
    isSending = true;
    show("data-refusal", { children: null });
    show("data-sending", { hidden: false });
    try {
      const ids = await sendAll(files);
      if (dropZone()) show("data-uploads", { data: ids });
    } catch (error) {
      if (dropZone()) show("data-refusal", { children: error.message });
    }
    isSending = false;
    if (dropZone()) show("data-sending", { hidden: true });
  }

  // Dash has no file input of its own, so this one lives outside the page.
  const picker = Object.assign(document.createElement("input"), {
    id: "data-files",
    type: "file",
    multiple: true,
    hidden: true,
    onchange() {
      take([...picker.files]);
      picker.value = "";
    },
  });
  document.body.append(picker);
  document.addEventListener("click", (event) => {
    if (event.target.closest("#data-drop")) picker.click();
  });
  // A file that misses the zone counts too: the browser would otherwise leave the page to show it.
  for (const type of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(type, (event) => {
      if (!dropZone() || !event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      dropZone().classList.toggle("is-over", type === "dragover");
      if (type === "drop") take([...event.dataTransfer.files]);
    });
  }

  window.dashAgGridComponentFunctions = Object.assign(window.dashAgGridComponentFunctions || {}, {
    Sparkline: ({ value }) =>
      React.createElement(
        "svg",
        { className: "data-sparkline", viewBox: "-1 -1 120 22" },
        React.createElement("path", { d: value }),
      ),
  });
})();
