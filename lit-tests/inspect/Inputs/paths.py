#!/usr/bin/env python3
"""Prints a shortest path of strong edges to each object of a small snapshot."""

import json
import sys

with open(sys.argv[1], encoding="ascii") as file:
    snapshot = json.load(file)
meta, strings = snapshot["snapshot"]["meta"], snapshot["strings"]


def records(kind: str) -> list[dict[str, int]]:
    fields, numbers = meta[f"{kind}_fields"], snapshot[f"{kind}s"]
    assert len(numbers) == len(fields) * snapshot["snapshot"][f"{kind}_count"]
    return [dict(zip(fields, numbers[at:])) for at in range(0, len(numbers), len(fields))]


nodes, unread = records("node"), iter(records("edge"))
edges = [[next(unread) for _ in range(node["edge_count"])] for node in nodes]
assert len({node["id"] for node in nodes}) == len(nodes)
objects = {at for at, n in enumerate(nodes) if meta["node_types"][0][n["type"]] == "object"}

paths: dict[int, list[str]] = {0: []}
queue = [0]
for source in queue:
    for edge in edges[source]:
        kind, label = meta["edge_types"][0][edge["type"]], edge["name_or_index"]
        target = edge["to_node"] // len(meta["node_fields"])
        if kind != "weak" and target not in paths:
            step = f"[{label}] " if kind == "element" else f"{strings[label]} "
            name = strings[nodes[target]["name"]]
            paths[target] = paths[source] + [step + name if source in objects else name]
            queue.append(target)
for at in objects & paths.keys():
    sys.stdout.buffer.write(" > ".join(paths[at]).encode() + b"\n")
print(f"{len(objects)} objects, {len(objects - paths.keys())} unreached")
