"""Cuts GitHub's OpenAPI description down to the paths about issues. A filter, for the tests."""

import json
import re
import sys

PATHS = re.compile(r"/user|/repos/\{owner\}/\{repo\}(/assignees|/issues.*)?")

description = json.load(sys.stdin)
paths = {path: item for path, item in description["paths"].items() if PATHS.fullmatch(path)}
components: dict[str, dict] = {}
pending = [paths]
while pending:
    for group, name in re.findall(r'"#/components/([\w-]+)/([^"]+)"', json.dumps(pending.pop())):
        if group != "examples" and name not in components.setdefault(group, {}):
            components[group][name] = description["components"][group][name]
            pending.append(components[group][name])
json.dump({"paths": paths, "components": components}, sys.stdout)
