"""A browser without a browser: it keeps the components it is sent, and calls their callbacks."""

import json
from urllib.parse import urlencode

import requests

_WILDCARDS = (["ALL"], ["MATCH"], ["ALLSMALLER"])


class Visitor:
    def __init__(self, url, name=None, password=None):
        self.url, self.http = url, requests.Session()
        self.http.trust_env = False
        self.components, self.callbacks, self._frame = {}, [], {}
        if name:
            assert self.sign_in(name, password).status_code == 303

    def request(self, method, path, **options):
        return self.http.request(
            method, self.url + path, allow_redirects=False, timeout=120, **options
        )

    def sign_in(self, name, password, query=""):
        form = {"username": name, "password": password}
        return self.request("POST", f"/sign-in{query}", data=form)

    def load(self):
        """Fetch the frame, and the list of callbacks that run on the server."""
        self._take(self.request("GET", "/_dash-layout").json())
        self._frame = dict(self.components)
        every = self.request("GET", "/_dash-dependencies").json()
        self.callbacks = [spec for spec in every if not spec["clientside_function"]]
        return self

    def open(self, path, dataset_id=None):
        """Draw a page, and run what a browser then runs. Returns the responses."""
        self.components = {key: dict(props) for key, props in self._frame.items()}
        search = f"?{urlencode({'dataset': dataset_id})}" if dataset_id else ""
        self.components["location"] |= {"pathname": path, "search": search}
        self.components["address"] |= {"data": {"path": path, "search": search}}
        responses = [self.call(self.drawing("page.children"))]
        for spec in self.callbacks:
            keys = {key for wire in spec["inputs"] for key in self._matches(wire["id"])}
            is_due = not spec["prevent_initial_call"] and keys - set(self._frame)
            if is_due and self.is_on_page(spec) and "page.children" not in spec["output"]:
                responses.append(self.call(spec))
        return responses

    def drawing(self, output):
        return next(spec for spec in self.callbacks if output in spec["output"])

    def is_on_page(self, spec):
        wires = [w for w in spec["inputs"] + spec["state"] if not w.get("allow_optional")]
        needed = (wire["id"] for wire in wires if '["ALL"]' not in wire["id"])
        has_input = any(self._matches(wire["id"]) for wire in spec["inputs"])
        return has_input and all(map(self._matches, needed))

    def call(self, spec, trigger=None, value=None, **query):
        """Call a callback, as if its input `trigger` had just been given `value`."""
        changed = []
        if trigger is not None:
            key = (self._matches(trigger["id"]) or [trigger["id"]])[0]
            self.components.setdefault(key, {})[trigger["property"]] = value
            changed = [f"{key}.{trigger['property']}"]
        is_multi = spec["output"].startswith("..")
        names = spec["output"][2:-2].split("...") if is_multi else [spec["output"]]
        outputs = [
            self._filled(dict(zip(("id", "property"), name.rsplit(".", 1), strict=True)))
            for name in ([] if spec["no_output"] else names)
        ]
        body = {
            "output": spec["output"],
            "outputs": outputs if is_multi or spec["no_output"] else outputs[0],
            "inputs": [self._filled(wire, with_value=True) for wire in spec["inputs"]],
            "state": [self._filled(wire, with_value=True) for wire in spec["state"]],
            "changedPropIds": changed,
        }
        response = self.request("POST", "/_dash-update-component", json=body, params=query)
        if response.status_code == 200:
            for key, props in response.json().get("response", {}).items():
                self.components.setdefault(key, {}).update(props)
                self._take(props.get("children"))
        return response

    def likely_values(self, trigger):
        """What a user might give an input: a click, another choice, or a zoom."""
        name = trigger["property"]
        props = self.components.get((self._matches(trigger["id"]) or [None])[0], {})
        if name.endswith(("n_clicks", "n_intervals", "n_submit")):
            return [1]
        if name == "checked":
            return [not props.get(name)]
        if name == "relayoutData":
            return [{"xaxis.autorange": True}]
        choices = props.get("data") if name == "value" else None
        values = [c.get("value") if isinstance(c, dict) else c for c in choices or []]
        other = [value for value in values if value != props.get(name)][:1]
        if isinstance(props.get(name), list):
            other = [other] if other else []
        return other or [props.get(name)]

    def _matches(self, wanted):
        if not wanted.startswith("{"):
            return [wanted] if wanted in self.components else []
        pattern = json.loads(wanted)
        ids = {key: json.loads(key) for key in self.components if key.startswith("{")}
        return [
            key
            for key, own in ids.items()
            if own.keys() == pattern.keys()
            and all(part in _WILDCARDS or own[name] == part for name, part in pattern.items())
        ]

    def _filled(self, wire, with_value=False):
        def one(key):
            part = {"id": json.loads(key) if key[0] == "{" else key, "property": wire["property"]}
            value = self.components.get(key, {}).get(wire["property"])
            return part | {"value": value} if with_value else part

        keys = self._matches(wire["id"])
        if '["ALL"]' in wire["id"]:
            return [one(key) for key in keys]
        return one(keys[0] if keys else wire["id"].replace('["MATCH"]', '"none"'))

    def _take(self, node):
        if isinstance(node, list):
            for child in node:
                self._take(child)
        elif isinstance(node, dict) and "props" in node:
            props = node["props"]
            if (key := props.get("id")) is not None:
                as_text = json.dumps(key, sort_keys=True, separators=(",", ":"))
                self.components[key if isinstance(key, str) else as_text] = props
            self._take(props.get("children"))
