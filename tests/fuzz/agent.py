"""A `command` agent that passes every job, so that the API has something of each kind to show."""

import json
import pathlib

job = json.loads(input())
review = {"passed": True, "summary": "Fine."}
outputs = {
    "analysis": {"requirement_design": "# What", "technical_design": "# How"},
    "plan": {"steps": [{"id": "s1", "title": "Write it", "instructions": "Write it."}]},
    "test": {"passed": True, "tests_ran": True, "report": "Green."},
    "chat": {"reply": "All is well.", "actions": [{"type": "retry", "target": "job:1"}]},
    "work_chat": {"reply": "Done."},
}
if job["kind"] in ("implement", "fix", "bugfix"):
    pathlib.Path(job["repos"][0]["path"], "test.sh").write_text(f"echo {job['job']}\n")
    outputs[job["kind"]] = {"summary": "Written."}
print("a log line")
print(json.dumps({"type": "result", "output": outputs.get(job["kind"], review)}))
