from support import rigs
from support.verifying import verdict_of


def test_a_clips_file_lends_its_clips_whatever_is_wrong_with_its_skin():
    donor = rigs.limb(morph=True)
    donor.attribute("JOINTS_0")[0] = 9
    wearer = rigs.limb(morph=True, clip=False)
    verdict = verdict_of(wearer, clips=[donor])
    assert verdict.findings == ()
    assert verdict.details["poses"] == 1 + 2 * 6 + 1 + 10  # Rest, joint probes, the morph probe and the clip.
