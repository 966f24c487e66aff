"""Adds the kernel libraries to a wheel or an editable install. Everything else is in pyproject.toml.

RIGC_WHEEL_PLATFORM, one of the keys of CROSS_TARGETS, builds the wheel for that platform with zig.
"""

import os
import platform
import runpy
import sys
from pathlib import Path
from types import SimpleNamespace

from setuptools import Distribution, setup
from setuptools.command.bdist_wheel import bdist_wheel
from setuptools.command.build_ext import build_ext
from setuptools.errors import CompileError

NATIVE = Path(__file__).resolve().parent / "native"
build = SimpleNamespace(**runpy.run_path(str(NATIVE / "build.py")))
library = SimpleNamespace(**runpy.run_path(str(NATIVE / "library.py")))

MACOS = f"macosx_{build.OLDEST_MACOS.replace('.', '_')}"
CROSS_TARGETS = {  # A wheel's tag: sys.platform there, and zig's name for it.
    "manylinux_2_17_x86_64": ("linux", "x86_64-linux-gnu.2.17"),
    "manylinux_2_17_aarch64": ("linux", "aarch64-linux-gnu.2.17"),
    "win_amd64": ("win32", "x86_64-windows-gnu"),
    f"{MACOS}_arm64": ("darwin", f"aarch64-macos.{build.OLDEST_MACOS}"),
}
CROSS_TAG = os.environ.get("RIGC_WHEEL_PLATFORM")
if CROSS_TAG and CROSS_TAG not in CROSS_TARGETS:
    sys.exit(f"RIGC_WHEEL_PLATFORM is {CROSS_TAG!r}; it must be one of {', '.join(CROSS_TARGETS)}")
SYSTEM, TARGET = CROSS_TARGETS[CROSS_TAG] if CROSS_TAG else (sys.platform, None)
SYSTEM_COMPILER = None if TARGET else build.system_compiler()


class WithKernels(Distribution):
    def has_ext_modules(self) -> bool:
        return True


class BuildKernels(build_ext):
    def run(self) -> None:
        folder = Path(self.build_lib, "rigc", "native")
        for earlier in folder.glob("kernels-*"):
            earlier.unlink()
        try:
            compiler = SYSTEM_COMPILER or build.zig_compiler(TARGET)
            for variant in build.variants(TARGET and TARGET.partition("-")[0]):
                in_wheel = folder / library.file_name(variant, SYSTEM)
                path = Path(library.path_in_checkout(variant)) if self.editable_mode else in_wheel
                build.build_library(path, compiler, build.VARIANT_FLAGS[variant])
        except build.BuildError as error:
            raise CompileError(f"rigc's kernels cannot be built: {error}") from None


class WheelForAnyPython(bdist_wheel):
    def get_tag(self) -> tuple[str, str, str]:
        """On macOS Python's own tag may name two processors, and the library is for one."""
        here = f"{MACOS}_{platform.machine()}" if sys.platform == "darwin" else super().get_tag()[2]
        return "py3", "none", CROSS_TAG or here


setup(
    script_name="setup.py",  # Keeps this file out of the package, whose folder it shares.
    distclass=WithKernels,
    cmdclass={"build_ext": BuildKernels, "bdist_wheel": WheelForAnyPython},
    setup_requires=[] if SYSTEM_COMPILER else [build.ZIG_REQUIREMENT],
)
