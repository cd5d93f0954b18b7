"""Pairs schemathesis with the server, and points half of its requests at things that exist."""

import atexit
import collections
import json
import random
import subprocess
import uuid

import requests
import schemathesis

URL = "http://127.0.0.1:8080"
KEYS = ["shipped", "tested", "designed", "manual"]
REFS = [f"{kind}:{key}" for kind in ("requirement", "release") for key in KEYS]
REFS += [f"{kind}:1" for kind in ("job", "run", "approval", "artifact", "test_run", "bug")]
KNOWN = {
    "about": REFS,
    "context": [[it] for it in REFS],
    "arguments": [{"target": it} for it in REFS] + [{"kind": it.split(":")[0]} for it in REFS],
    "card": [1],
    "key": KEYS,
    "requirement": KEYS,
    "release": KEYS,
    "name": ["app", "scripted", "default-analysis"],
    "repo": ["app"],
    "repos": [["app"]],
    "id": range(1, 20),
    "other": range(1, 12),
}
dice = random.Random(1)
session = {}
statuses = collections.Counter()


def pair():
    code = json.loads(subprocess.check_output(["workspace", "--json", "web", "pair"]))
    paired = requests.post(f"{URL}/api/pair", json={"code": code["pairing_code"]})
    paired.raise_for_status()
    session["Cookie"] = paired.headers["set-cookie"].split(";")[0]
    session["X-CSRF-Token"] = paired.json()["csrf_token"]


@schemathesis.hook
def before_call(context, case, kwargs):
    if not session:
        pair()
    case.cookies = {}
    case.headers.update({**session, "Origin": URL, "Idempotency-Key": str(uuid.uuid4())})
    # The server connects to these, so whatever could name a host is pointed at our own things.
    for name, own in {"webhook": f"{URL}/hook", "url": "/tmp/app"}.items():
        if isinstance(case.body, dict) and ":" in str(case.body.get(name)):
            case.body[name] = own
    if dice.random() < 0.5:
        case.headers.pop("If-Match", None)
        for fields in (case.path_parameters, case.query, case.body):
            for name in sorted(KNOWN.keys() & fields.keys()) if isinstance(fields, dict) else []:
                fields[name] = dice.choice(KNOWN[name])


@schemathesis.hook
def after_call(context, case, response):
    statuses[response.status_code] += 1
    if response.status_code == 401 or case.operation.label == "DELETE /api/sessions":
        session.clear()


atexit.register(lambda: print("Replies by status:", dict(sorted(statuses.items()))))
