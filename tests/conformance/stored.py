"""Reads and writes the set. golden/README.md describes its two files."""

import json
from functools import cache

import numpy as np
import zstandard

from support import golden

FOLDER = golden.FOLDER / "conformance"
POSE_SLACK = 2e-5  # Of the model's size.


@cache
def cases():
    return json.loads((FOLDER / "cases.json").read_text(encoding="utf-8"))


@cache
def _data():
    return zstandard.decompress((FOLDER / "data.zst").read_bytes())


def bytes_at(span):
    offset, size = span
    return _data()[offset : offset + size]


def points_at(span):
    return np.frombuffer(bytes_at(span), "<f4").reshape(-1, 3)


def posed_cases():
    return {case["name"]: case for case in cases() if "poses" in case}


def disagreements(verdict):
    """`verdict` gives a file's (code, None) or (None, content id)."""
    found = []
    for case in cases():
        code, content_id = verdict(bytes_at(case["file"]))
        same_code = code == case.get("code") or (code and case.get("any_code"))
        if not same_code or content_id != case.get("content_id"):
            found.append(f"{case['name']}: {code or content_id}, not {case.get('code') or case['content_id']}")
    return found


def assert_poses(case, sample):
    """`sample` takes a clip, seconds and `loop`, and gives a pose of either player."""
    for expected in case["poses"]:
        pose = sample(expected["clip"], expected["seconds"], expected["loop"])
        for key, actual in (("positions", pose.positions()), ("origins", pose.node_worlds[:, :3, 3])):
            gaps = np.linalg.norm(actual - points_at(expected[key]), axis=1)
            assert gaps.max(initial=0) <= POSE_SLACK * case["size"], (key, expected)


def write(written):
    """Any bytes in the cases go to data.zst, and leave their offset and size behind."""
    data = bytearray()

    def span_of(value):
        data.extend(value)
        return len(data) - len(value), len(value)

    lines = ",\n".join(json.dumps(case, default=span_of) for case in written)
    FOLDER.mkdir(exist_ok=True)
    (FOLDER / "cases.json").write_text(f"[\n{lines}\n]\n", encoding="utf-8")
    (FOLDER / "data.zst").write_bytes(zstandard.compress(bytes(data), 19))
