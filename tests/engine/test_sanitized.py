"""The C runtime under AddressSanitizer and UBSan. `.ci/check-engine fuzz` runs the same targets at length."""

import os
import re
import subprocess

import pytest
from conformance import seeds, stored

from support import engine

QUIET = {"ASAN_OPTIONS": "malloc_context_size=0"}  # Noting where each block came from would be most of the time.


def run(program, *arguments):
    done = subprocess.run([engine.sanitized() / program, *arguments], capture_output=True, env=os.environ | QUIET)
    assert done.returncode == 0, done.stderr.decode(errors="replace")[-4000:]
    return done


def test_every_failed_allocation_unwinds_without_a_leak(tmp_path):
    names = ("released/tolerance_every_codec.rig", "released/wide.rig", "levels of detail", "root motion, lossy")
    for index, name in enumerate(names):
        (tmp_path / f"{index}.rig").write_bytes(stored.bytes_at(stored.posed_cases()[name]["file"]))
    assert int(run("out_of_memory", *tmp_path.iterdir()).stdout) > 500


@pytest.mark.parametrize(("program", "write_seeds"), [("fuzz", seeds.write), ("fuzz_zstd", seeds.write_frames)])
def test_the_conformance_set_and_a_seeded_fuzz_run_find_nothing(tmp_path, program, write_seeds):
    write_seeds(tmp_path)
    runs = len(list(tmp_path.iterdir())) + 5000
    log = run(program, "-seed=1", f"-runs={runs}", f"-artifact_prefix={tmp_path}/", tmp_path).stderr
    assert int(re.search(rb"Done (\d+) runs", log)[1]) >= runs  # More, if it read its folder again.
