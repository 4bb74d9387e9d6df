"""Compile the kernels, and the modules that start with `# cython:`. All run without that too."""

import os
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

KERNELS = "spacy_multipointer/kernels"
# Each module would otherwise have its own copy of Cython's typed views.
SHARED = "spacy_multipointer.cython_runtime"
DIRECTIVES = {"language_level": 3, "infer_types": True}
# Fused multiplication would round differently from Python, and so could give other trees.
GCC_FLAGS = ["-ffp-contract=off", *([] if "CFLAGS" in os.environ else ["-O2", "-g0"])]


class BuildFromPython(build_ext):
    def run(self) -> None:
        # pip builds an editable installation in a new folder each time, and would compile it all.
        if self.inplace:
            self.extensions = list(filter(self.is_stale, self.extensions))
        else:
            # What an earlier build left would go into the wheel, and hide newer sources.
            for built in Path(self.build_lib).rglob(f"*{EXTENSION_SUFFIXES[0]}"):
                built.unlink()
        super().run()

    def is_stale(self, extension: Extension) -> bool:
        built = Path(self.get_ext_filename(extension.name))
        changed = max(map(os.path.getmtime, [*extension.sources, *extension.depends, __file__]))
        return not built.exists() or built.stat().st_mtime < changed

    def build_extensions(self) -> None:
        translated = cythonize(
            self.extensions,
            build_dir="build/c",
            cache=os.environ.get("CYTHON_CACHE_DIR"),
            compiler_directives=DIRECTIVES,
            shared_utility_qualified_name=SHARED,
            quiet=True,
        )
        sources = {extension.name: extension.sources for extension in translated}
        for extension in self.extensions:
            extension.sources = sources[extension.name]
            flags = GCC_FLAGS + extension.extra_compile_args
            extension.extra_compile_args = [] if self.compiler.compiler_type == "msvc" else flags
        self.parallel = self.parallel or os.cpu_count()
        super().build_extensions()


kernels = Extension(
    "spacy_multipointer.kernels.native",
    [f"{KERNELS}/native.pyx"],
    depends=[path.as_posix() for kind in ("*.h", "*.pxi") for path in Path(KERNELS).glob(kind)],
    include_dirs=[KERNELS],
    # Without these, the compiler leaves the loops over floats unvectorized.
    extra_compile_args=["-O3", "-fno-trapping-math"],
    optional=True,
)
modules = [
    Extension(".".join(path.with_suffix("").parts), [path.as_posix()], optional=True)
    for path in sorted(Path("spacy_multipointer").rglob("*.py"))
    if path.read_bytes().startswith(b"# cython:")
]
shared = Extension(SHARED, [], optional=True)
setup(cmdclass={"build_ext": BuildFromPython}, ext_modules=[shared, kernels, *modules])
