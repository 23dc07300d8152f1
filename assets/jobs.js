// Notices jobs starting and ending, whoever started them. app/jobs/panel.py draws them.
(() => {
  const IDLE_MS = 2000;
  const BUSY_MS = 1000;
  // Shorter than a relay's lease on the server.
  const RENEW_MS = 20000;
  const send = (id, data) => window.dash_clientside.set_props(id, { data });
  const dismissed = () => JSON.parse(localStorage.getItem("dismissed-jobs") || "[]");
  const seenEnded = new Set();
  let unshown = [];
  let lastStates = JSON.stringify({ active: [], problems: [], turn: 0 });
  let timer;
  let lookNumber = 0;

  // Drawing the page again would lose files that are on their way or not stored yet.
  const holdsUnsavedWork = () =>
    document.querySelector("#data-sending:not([hidden]), #data-preview > *, .unsaved-work");

  function take({ active, problems, ended }) {
    const states = {
      active,
      problems: problems.filter((id) => !dismissed().includes(id)),
      turn: active.length ? Math.floor(Date.now() / RENEW_MS) : 0,
    };
    if (JSON.stringify(states) !== lastStates) send("job-states", states);
    lastStates = JSON.stringify(states);
    for (const job of ended) {
      const endedSinceLoad = job.age_s * 1000 < performance.now();
      if (endedSinceLoad && !seenEnded.has(job.id)) unshown.push(job);
      seenEnded.add(job.id);
    }
    if (unshown.length && document.querySelector("#page > *") && !holdsUnsavedWork()) {
      send("jobs-ended", unshown);
      unshown = [];
    }
  }

  async function look() {
    clearTimeout(timer);
    if (document.hidden) return;
    const number = ++lookNumber;
    // A server that is restarting is asked again later.
    const states = await fetch("/jobs/states")
      .then((response) => {
        // The session has ended, and loading the page leads to the sign-in form.
        if (response.status === 401) location.reload();
        return response.ok ? response.json() : null;
      })
      .catch(() => null);
    if (number !== lookNumber) return;
    if (states) take(states);
    timer = setTimeout(look, states?.active.length ? BUSY_MS : IDLE_MS);
  }

  document.addEventListener("visibilitychange", () => lookNumber && look());
  document.addEventListener("click", (event) => {
    const { job, action } = event.target.closest(".job-button")?.dataset ?? {};
    if (action === "dismiss") {
      localStorage.setItem("dismissed-jobs", JSON.stringify([...dismissed(), job].slice(-50)));
      look();
    } else if (action) {
      send("job-action", { job, action, at: Date.now() });
    }
  });

  window.dash_clientside = Object.assign(window.dash_clientside || {}, {
    jobs: {
      look() {
        look();
      },
      redraw(ended, shownDataset) {
        const showsEverything = !shownDataset || document.querySelector(".follows-all-jobs");
        if (showsEverything || ended.some(({ dataset }) => !dataset || dataset === shownDataset)) {
          send("redraw", ended.at(-1).id);
        }
      },
    },
  });
})();
