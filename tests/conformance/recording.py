"""Collects the files that the Python reader's own tests hand to it, each with the verdict that those tests assert."""

import re
from collections import Counter

import pytest

import rigc
from support import outside

# Too many files to store. Each reader's tests make these themselves.
EXHAUSTIVE = "not (every_truncation or every_single_byte or checksum_error or extreme_values)"


class Recorder:
    """A pytest plugin that stands in for `rigc.read_artifact`."""

    def __init__(self):
        self.name, self.cases, self._read = "collection", {}, rigc.read_artifact

    def pytest_runtest_setup(self, item):
        self.name = item.name.removeprefix("test_")

    def read(self, data, *arguments, **options):
        if arguments or options or not isinstance(data, bytes | bytearray):
            return self._read(data, *arguments, **options)
        case = self.cases.setdefault(bytes(data), {"name": self.name, "file": bytes(data)})
        try:
            artifact = self._read(data)
        except rigc.ArtifactError as error:
            case |= {"code": error.code, "message": error.message}
            raise
        case["content_id"] = artifact.content_id
        return artifact


def recorded():
    recorder, folder = Recorder(), outside.ROOT / "tests" / "formats" / "reader"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(rigc, "read_artifact", recorder.read)
        assert pytest.main(["-q", "-p", "no:cacheprovider", "-k", EXHAUSTIVE, str(folder)], [recorder]) == 0
    refusals = Counter(case["name"] for case in recorder.cases.values() if "code" in case)
    distinct = {}
    for case in recorder.cases.values():
        # A test that sweeps through many files makes some with several faults, and a reader may name any of them.
        if "code" in case and refusals[case["name"]] > 1:
            case["any_code"] = True
        distinct.setdefault((case["name"], re.sub(r"'.*'|\d", "", case.pop("message", ""))), case)
    return list(distinct.values())
