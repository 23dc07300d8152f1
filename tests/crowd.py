"""Simulated users who browse at once, each with the polling of an open tab."""

import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from app.shell import all_pages
from tests.visitor import Visitor

_RENEW_S = 20


@dataclass
class Crowd:
    url: str
    store: object
    # Between one action and a user's next.
    pause_s: tuple[float, float]
    # What was asked for, and how long its answer took.
    timings: list[tuple[str, float]] = field(default_factory=list)
    polls_s: list[float] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    progress_seen: int = 0

    def views(self):
        datasets = self.store.all()
        return [
            (page.path, dataset_id)
            for page in all_pages()
            for dataset_id in [d.id for d in datasets if page.suits(d)] or [None]
        ]

    def browse(self, accounts, duration_s):
        over = threading.Event()
        users = [(Visitor(self.url, *account).load(), Visitor(self.url)) for account in accounts]
        with ThreadPoolExecutor(2 * len(users)) as pool:
            work = [pool.submit(self._click, user, n, over) for n, (user, _) in enumerate(users)]
            for user, tab in users:
                tab.http.cookies.update(user.http.cookies)
                work.append(pool.submit(self._poll, tab.load(), over))
            time.sleep(duration_s)
            over.set()
        for task in work:
            task.result()

    def _click(self, user, seed, over):
        chance, views = random.Random(seed), self.views()
        wait_s = chance.uniform(0, self.pause_s[1])
        while not over.wait(wait_s):
            wait_s = chance.uniform(*self.pause_s)
            zooms = [
                (spec, wire)
                for spec in user.callbacks
                for wire in spec["inputs"]
                if wire["property"] == "relayoutData" and user.is_on_page(spec)
            ]
            if zooms and chance.random() < 0.5:
                spec, wire = chance.choice(zooms)
                what, responses = "zoom", [user.call(spec, wire, user.likely_values(wire)[0])]
            else:
                what, dataset_id = chance.choice(views)
                responses = user.open(what, dataset_id)
            for response in responses:
                self._check(response)
                self.timings.append((what, response.elapsed.total_seconds()))

    def _poll(self, tab, over):
        following, handles, renew_at_s = tab.drawing("jobs.children"), {}, 0.0
        while not over.wait(1):
            states = tab.request("GET", "/jobs/states")
            if time.monotonic() > renew_at_s:
                old = {"oldJob": handles["job"]} if handles else {}
                started = tab.call(following, following["inputs"][0], states.json(), **old).json()
                handles = {name: started[name] for name in ("cacheKey", "job")}
                renew_at_s = time.monotonic() + _RENEW_S
            progress = tab.call(following, **handles)
            self.progress_seen += "job-active" in progress.text
            for response in (states, progress):
                self._check(response)
                self.polls_s.append(response.elapsed.total_seconds())

    def _check(self, response):
        is_refused = "sendNotifications" in response.text or "unexpectedly" in response.text
        if response.status_code not in (200, 204) or is_refused:
            self.errors.append(f"{response.status_code} {response.text[:300]}")
