"""Any options on any rig end in findings, or in outputs that pass `validate` and `verify`.

RIGC_SEEDS=100:600 runs those seeds instead of the usual ones.
"""

import os

import pytest

from fuzz.config import toml
from rigc.schemas import load_schema
from support import rigs
from support.project import workspace
from support.random_builds import option_values, random_project

here = pytest.fixture(workspace)

USUAL_SEEDS = [*range(30), 458, 519]  # The last have found faults, as 0 and 3 have.
SEEDS = range(*map(int, os.environ["RIGC_SEEDS"].split(":"))) if "RIGC_SEEDS" in os.environ else USUAL_SEEDS
# What these projects may rightly be refused for. Any other error is a fault in rigc.
NEEDS_FIT = {
    "ACCESSOR_INVALID_FLOAT",
    "ACCESSOR_WEIGHTS_NON_NORMALIZED",
    "EXTRA_INFLUENCE_SET",
    "SKIN_SKELETON_INVALID",
}
REFUSALS = {"SKIN_JOINT_LIMIT", "RETARGET_TOO_FEW_JOINTS", "IN_PLACE_IMPOSSIBLE", "CLIP_CUT_INVALID"}


def errors_of(here, *arguments):
    report = here.json(*arguments, status=None)
    findings = [*report["findings"], *(finding for asset in report["assets"] for finding in asset["findings"])]
    return {finding["code"]: finding["message"] for finding in findings if finding["severity"] == "error"}


@pytest.mark.parametrize("seed", SEEDS)
def test_a_build_is_refused_or_sound(here, seed):
    files, options = random_project(seed)
    for name, gltf in files.items():
        here.write(name, gltf)
    library = {name: options[name] for name in ("preset", "tolerance", "unit_scale") if name in options}
    overrides = [{"match": "model.glb", "options": options}, {"match": "moves.glb", "options": library}]
    here.configure(toml({"override": overrides}))
    if refusals := errors_of(here, "compile"):
        repairs = (options.get("fit") or "preset" in options) and "max_repair_error" not in options
        rightly = REFUSALS if repairs else REFUSALS | NEEDS_FIT
        assert {code: refusals[code] for code in refusals.keys() - rightly} == {}, options
        return
    assert errors_of(here, "validate") == {}, options
    assert errors_of(here, "verify", "--no-render") == {}, options


def test_the_usual_seeds_set_every_option():
    keys = set(load_schema("config")["$defs"]["options"]["properties"])
    assert set(option_values(rigs.limb())) == keys
    assert {name for seed in USUAL_SEEDS for name in random_project(seed).options} == keys
