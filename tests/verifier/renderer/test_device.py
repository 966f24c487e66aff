import os
import platform
import subprocess
import sys

import pytest

from rigc.formats.errors import SetupError
from rigc.verifier.renderer.device import adapter_name, find_adapter, install_advice
from support.drawing import shared_renderer


@pytest.mark.parametrize(
    ("system", "release", "advice"),
    [
        ("linux", {"ID": "debian"}, "apt-get install mesa-vulkan-drivers"),
        ("linux", {"ID": "rocky", "ID_LIKE": "rhel centos fedora"}, "dnf install mesa-vulkan-drivers"),
        ("linux", {"ID": "manjaro", "ID_LIKE": "arch"}, "pacman -S vulkan-swrast"),
        ("linux", {"ID": "unheard-of"}, "lavapipe"),
        ("darwin", {}, "Metal"),
        ("win32", {}, "WARP"),
    ],
)
def test_the_advice_suits_the_system(monkeypatch, system, release, advice):
    monkeypatch.setattr(sys, "platform", system)
    monkeypatch.setattr(platform, "freedesktop_os_release", lambda: release)
    assert advice in install_advice()


def test_the_name_is_that_of_the_renderers_adapter():
    assert shared_renderer().adapter == adapter_name() != ""


@pytest.mark.skipif(sys.platform != "linux", reason="drivers are hidden through variables of the Linux loaders")
def test_without_an_adapter_the_exit_status_is_two_and_the_message_says_what_to_install(tmp_path):
    absent = str(tmp_path / "absent.json")
    hidden = dict.fromkeys(("VK_DRIVER_FILES", "VK_ICD_FILENAMES", "__EGL_VENDOR_LIBRARY_FILENAMES"), absent)
    done = subprocess.run(
        [sys.executable, "-m", "rigc", "selftest"], env=os.environ | hidden, capture_output=True, text=True
    )
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith("rigc: no graphics adapter was found")
    assert done.stderr.endswith(install_advice() + "\n")


def test_an_adapter_that_was_asked_for_by_name_is_blamed(monkeypatch):
    monkeypatch.setenv("WGPUPY_WGPU_ADAPTER_NAME", "absent")
    with pytest.raises(SetupError, match="WGPUPY_WGPU_ADAPTER_NAME asks for 'absent'"):
        find_adapter()
