"""Configures the lit suite. The build folder's lit.site.cfg.py loads this."""

import os
import platform
import shlex
import shutil
import subprocess
from typing import Any

import lit.formats

config: Any = globals()["config"]

config.name = "Seedpoint"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".c", ".cpp", ".ll", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = os.path.join(config.source_dir, "lit-tests")
config.test_exec_root = os.path.join(config.build_dir, "lit-tests")
config.environment["PATH"] = os.pathsep.join(
    [os.path.join(config.build_dir, "bin"), config.llvm_bindir, os.environ["PATH"]]
)

plugin: str = shlex.quote(
    f"{config.build_dir}/lib/SeedpointPlugin-{config.llvm_major}.so"
)
config.substitutions += [
    ("%plugin", plugin),
    ("%opt", f"opt -load-pass-plugin {plugin}"),
    ("%llc", f"llc -load {plugin} -relocation-model=pic"),
    ("%run_case", "%inputs/run-case"),
    ("%run_ir_case", "%inputs/run-ir-case"),
    ("%inputs", shlex.quote(os.path.join(config.test_source_root, "Inputs"))),
    ("%root", shlex.quote(config.source_dir)),
    ("%build", shlex.quote(config.build_dir)),
    ("%llvm_major", config.llvm_major),
    # Collects at every safepoint, with both detectors on.
    (
        "%stress",
        "env SEEDPOINT_SEED=1 SEEDPOINT_RATE=1 SEEDPOINT_PROTECT=1 SEEDPOINT_VERIFY=1",
    ),
]

config.available_features.add(platform.machine())
config.available_features.add(f"llvm-{config.llvm_major}")
config.available_features.add(os.uname().machine)
for program in ("chromium", "gdb", "dpkg-shlibdeps", "duk", "rustc", "qemu-aarch64"):
    if shutil.which(program):
        config.available_features.add(program)

with open("/proc/sys/kernel/randomize_va_space", encoding="ascii") as setting:
    if int(setting.read()):
        config.available_features.add("random-addresses")

# Some sandboxes forbid turning that off.
if subprocess.call(["setarch", "-R", "true"], stderr=subprocess.DEVNULL) == 0:
    config.available_features.add("fixed-addresses")

# Tests that take minutes run only with `lit --param long`.
if "long" in globals()["lit_config"].params:
    config.available_features.add("long")

# The emulator is five times as fast with its own way of signing pointers.
config.environment["QEMU_CPU"] = "max,pauth-impdef=on"
