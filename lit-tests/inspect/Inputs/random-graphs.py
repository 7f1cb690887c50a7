#!/usr/bin/env python3
"""Compares `seedpoint heap` with the definition of retained size, on random
graphs. The fields are in another order than Seedpoint's. SEED picks another run."""

import json
import os
import random
import re
import subprocess

Edges = list[list[tuple[int, bool]]]
TYPES = "ABCDEFGH"


def reached(edges: Edges, without: int) -> set[int]:
    seen, queue = {0}, [0]
    for node in queue:
        for target, weak in edges[node]:
            if not weak and target != without and target not in seen:
                seen.add(target)
                queue.append(target)
    return seen


def check(draw: random.Random) -> None:
    count = draw.randint(2, 60)
    types = [draw.randrange(len(TYPES)) for _ in range(count)]
    sizes = [0] + [draw.randint(1, 1000) for _ in range(count - 1)]
    edges: Edges = [[] for _ in range(count)]
    for node in range(1, count):
        edges[draw.randint(max(0, node - 4), node - 1)].append((node, draw.random() < 0.02))
    for _ in range(draw.randint(0, count)):
        edges[draw.randrange(count)].append((draw.randrange(count), draw.random() < 0.1))
    for own in edges:
        draw.shuffle(own)
    meta = {
        "node_fields": ["self_size", "edge_count", "name", "type"],
        "node_types": ["number", "number", "string", ["object"]],
        "edge_fields": ["to_node", "type", "name_or_index"],
        "edge_types": ["node", ["element", "weak"], "string_or_number"],
    }
    snapshot = {
        "snapshot": {"meta": meta, "node_count": count, "edge_count": sum(map(len, edges))},
        "nodes": [n for at in range(count) for n in (sizes[at], len(edges[at]), types[at], 0)],
        "edges": [n for own in edges for to, weak in own for n in (4 * to, int(weak), 0)],
        "strings": list(TYPES),
    }
    printed = subprocess.check_output(
        ["seedpoint", "heap", "/dev/stdin"], input=json.dumps(snapshot), text=True
    ).replace(",", "")
    got = {row[3]: tuple(map(int, row[:3])) for row in re.findall(r"(\d+) +(\d+) +(\d+)  (\w)", printed)}
    wanted = {}
    for kind in set(types[1:]):
        members = [at for at in range(1, count) if types[at] == kind]
        kept = {at for member in members for at in reached(edges, -1) - reached(edges, member)}
        wanted[TYPES[kind]] = (len(members), *(sum(sizes[at] for at in s) for s in (members, kept)))
    assert got == wanted, (got, wanted, snapshot)


seed = int(os.environ.get("SEED", "1"))
print("seed", seed, flush=True)
for number in range(150):
    check(random.Random(seed * 1000 + number))
