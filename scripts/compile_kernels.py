"""Compiles knn-cuda's kernels to the PTX that the crate ships. It needs no GPU.

With --check it writes nothing, and fails if that file is out of date.
"""

import ctypes
import sys
from importlib.metadata import distribution
from pathlib import Path

KERNELS = Path(__file__).parent.parent / "crates/knn-cuda/kernels"
SOURCES = ["types.cuh", "prefilter.cuh", "refine.cuh"]
# The bounds count each rounding, so the compiler must fuse no operations of its own accord.
OPTIONS = [b"--gpu-architecture=compute_80", b"--fmad=false", b"--std=c++17"]


def compile_to_ptx(source: str) -> bytes:
    # A driver takes the PTX of its own release or an older one, so the compiler is an old one.
    package = distribution("nvidia-cuda-nvrtc-cu12")
    nvrtc = ctypes.CDLL(str(package.locate_file("nvidia/cuda_nvrtc/lib/libnvrtc.so.12")))
    program, size = ctypes.c_void_p(), ctypes.c_size_t()
    nvrtc.nvrtcCreateProgram(ctypes.byref(program), source.encode(), b"kernels.cu", 0, None, None)
    options = (ctypes.c_char_p * len(OPTIONS))(*OPTIONS)
    has_failed = nvrtc.nvrtcCompileProgram(program, len(OPTIONS), options)
    output = "ProgramLog" if has_failed else "PTX"
    getattr(nvrtc, f"nvrtcGet{output}Size")(program, ctypes.byref(size))
    text = ctypes.create_string_buffer(size.value)
    getattr(nvrtc, f"nvrtcGet{output}")(program, text)
    if has_failed:
        sys.exit(text.value.decode())
    return text.value


def main() -> None:
    parts = (f'#line 1 "{name}"\n{(KERNELS / name).read_text("utf-8")}' for name in SOURCES)
    ptx, shipped = compile_to_ptx("".join(parts)), KERNELS / "kernels.ptx"
    if "--check" not in sys.argv:
        shipped.write_bytes(ptx)
    elif shipped.read_bytes() != ptx:
        sys.exit(f"{shipped.name} is out of date: run scripts/compile_kernels.py")


if __name__ == "__main__":
    main()
