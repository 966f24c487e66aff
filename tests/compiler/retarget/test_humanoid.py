"""Which part of the body a name stands for."""

import pytest

from rigc.compiler.retarget.humanoid import kind_of
from rigc.compiler.retarget.names import read_name


@pytest.mark.parametrize(
    ("names", "side", "kind"),
    [
        ("mixamorig:LeftUpLeg,mixamorig1_LeftUpLeg,mixamorigLeftUpLeg,leftupleg,LEFT_UP_LEG", "left", "thigh"),
        ("thigh_r,DEF-thigh.R,J_Bip_R_UpperLeg,Bip01 R Thigh,CC_Base_R_Thigh,Armature|rThighBend", "right", "thigh"),
        ("lowerarm_l,forearm.L,Character1_LeftForeArm,left_elbow,l-forearm", "left", "forearm"),
        ("RightHandPinky2,f_pinky.02.R,little.distal.R,J_Bip_R_Little1,Bip01 R Finger41", "right", "little"),
        ("Hips,pelvis,J_Bip_C_Hips,mixamorig7:Hips,b_Hip_01", "", "hips"),
        ("ik_foot_l,IK-foot.l,MCH-thigh.L,thigh_twist_01_l,LeftToe_End,handslot.l,BackUpperLeg.L", "left", ""),
        ("HeadTop_End,head_leaf,Armature,", "", ""),
    ],
)
def test_names_of_many_schemes(names, side, kind):
    read = {name: read_name(name) for name in names.split(",")}
    assert {text: (name.side, kind_of(name)) for text, name in read.items()} == dict.fromkeys(read, (side, kind))
