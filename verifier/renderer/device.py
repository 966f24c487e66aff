"""Finds a graphics adapter, or says how to install one."""

import logging
import os
import platform
import sys
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from ...formats.errors import SetupError

Gpu = Any  # An object of wgpu's.

# By the ID, or a member of ID_LIKE, in /etc/os-release.
_LINUX_INSTALLS = {
    "debian": "sudo apt-get install mesa-vulkan-drivers",
    "ubuntu": "sudo apt-get install mesa-vulkan-drivers",
    "fedora": "sudo dnf install mesa-vulkan-drivers vulkan-loader",
    "rhel": "sudo dnf install mesa-vulkan-drivers vulkan-loader",
    "arch": "sudo pacman -S vulkan-swrast vulkan-icd-loader",
    "alpine": "sudo apk add mesa-vulkan-swrast vulkan-loader",
    "suse": "sudo zypper install libvulkan_lvp libvulkan1",
}


def install_advice() -> str:
    if sys.platform == "win32":
        return "Install the graphics card's driver. Without a card, Windows 10 and later draw through WARP."
    if sys.platform == "darwin":
        return "Drawing needs Metal. In a virtual machine, turn on its paravirtual graphics device."
    try:
        release = platform.freedesktop_os_release()
    except OSError:
        release = {}
    for system in [release.get("ID", ""), *release.get("ID_LIKE", "").split()]:
        if system in _LINUX_INSTALLS:
            return f"Install Mesa's software adapter, lavapipe:\n  {_LINUX_INSTALLS[system]}"
    return "Install Mesa's software Vulkan driver, lavapipe (on Debian it is in mesa-vulkan-drivers)."


@contextmanager
def _quiet_drivers() -> Iterator[None]:
    """Drivers probe for a display while they load, and complain straight to file descriptor 2."""
    if os.environ.get("RIGC_GPU_DEBUG") or sys.stderr is None:
        yield
        return
    sys.stderr.flush()
    saved = os.dup(2)
    try:
        with open(os.devnull, "wb") as sink:
            os.dup2(sink.fileno(), 2)
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)


def _no_adapter(reason: Exception) -> SetupError:
    detail = textwrap.shorten(str(reason), 200, placeholder=" …").removesuffix(".")
    named = os.environ.get("WGPUPY_WGPU_ADAPTER_NAME")
    choice = f"WGPUPY_WGPU_ADAPTER_NAME asks for {named!r}: unset it to take any adapter.\n" if named else ""
    return SetupError(f"no graphics adapter was found ({detail}).\n{choice}{install_advice()}")


def find_adapter() -> Gpu:
    """The fastest adapter, or the one that WGPUPY_WGPU_ADAPTER_NAME names."""
    try:
        with _quiet_drivers():
            import wgpu

            if not os.environ.get("RIGC_GPU_DEBUG"):
                logging.getLogger("wgpu").setLevel(logging.CRITICAL)  # What matters is raised as well as logged.
            return wgpu.gpu.request_adapter_sync(power_preference="high-performance")
    except (ImportError, OSError, RuntimeError, ValueError) as reason:
        raise _no_adapter(reason) from reason


def open_device() -> Gpu:
    adapter = find_adapter()
    try:
        with _quiet_drivers():
            return adapter.request_device_sync()
    except RuntimeError as reason:
        raise _no_adapter(reason) from reason


def describe(adapter: Gpu) -> str:
    info = adapter.info
    return ", ".join(filter(None, (info["device"], info["description"], info["backend_type"])))


@cache
def adapter_name() -> str:
    """The adapter, its driver's version and the graphics API."""
    return describe(find_adapter())


def is_lost(device: Gpu) -> bool:
    """wgpu aborts the process if work is submitted to a lost device, but only raises for an empty encoder."""
    import wgpu

    try:
        device.create_command_encoder().finish()
    except wgpu.GPUError:
        return True
    return False


def finish_work(device: Gpu) -> None:
    """Wait for everything that was queued, uploads included."""
    if not is_lost(device):
        device.queue.submit([])
        device.queue.on_submitted_work_done_sync()


@contextmanager
def adapter_errors() -> Iterator[None]:
    """Turns wgpu's failures, such as running out of memory, into a SetupError."""
    import wgpu

    try:
        yield
    except wgpu.GPUError as error:
        raise SetupError(f"the graphics adapter failed: {' '.join(str(error).split())}") from error
