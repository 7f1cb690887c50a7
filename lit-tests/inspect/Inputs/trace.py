#!/usr/bin/env python3
"""Prints a timeline's collections, having checked that their phases fill them."""

import json
import sys
from decimal import Decimal
from typing import Any

with open(sys.argv[1], encoding="ascii") as file:
    events = json.load(file, parse_float=Decimal)["traceEvents"]
groups: list[list[Any]] = []
for event in events[1:]:
    if event["name"].endswith(" collection"):
        groups.append([])
    groups[-1].append(event)

for whole, *parts in groups:
    phases = [part for part in parts if part["ph"] == "X"]
    before, after = [part["args"]["bytes"] for part in parts if part["name"] == "heap in use"]
    now = whole["ts"]
    for phase in phases:
        assert phase["ts"] == now and phase["tid"] == whole["tid"], phase
        now += phase["dur"]
    assert now == whole["ts"] + whole["dur"], whole
    print(
        f"{whole['name'].split()[0]} {whole['args']['cause']}:",
        ", ".join(phase["name"] for phase in phases) + ";",
        f"{int(whole['dur'] * 1000)} ns, {before} to {after} bytes",
    )
