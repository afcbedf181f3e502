"""Builds the kernels with each check_*.c program, which forces every form against the scalar reference."""

import platform
import subprocess

import pytest

from tests import needs

FLAGS = ["-std=gnu11", "-O1", "-Wall", "-Wextra", "-Werror", "-ffp-contract=off", f"-I{needs.ROOT}/native/include"]
KERNELS = sorted(needs.ROOT.glob("native/kernels/**/*.c"))
CHECKS = sorted(needs.ROOT.glob("tests/native/check_*.c"))


def run_checks(folder, compiler, emulator=()):
    subprocess.run([*compiler, *FLAGS, "-c", *KERNELS], cwd=folder, check=True)
    for check in CHECKS:
        subprocess.run([*compiler, *FLAGS, check, *folder.glob("*.o"), "-lm", "-o", check.stem], cwd=folder, check=True)
        result = subprocess.run([*emulator, folder / check.stem], capture_output=True, text=True)
        assert result.returncode == 0, f"{check.name}: {result.stderr}"


def test_every_form_agrees_under_the_sanitizers(tmp_path):
    run_checks(tmp_path, ["cc", "-g", "-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all"])


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the other test already runs on Arm")
def test_every_form_agrees_on_arm(tmp_path):
    run_checks(tmp_path, [needs.program("aarch64-linux-gnu-gcc"), "-static"], [needs.program("qemu-aarch64")])
