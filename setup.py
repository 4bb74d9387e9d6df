"""Compile the modules that start with a `# cython:` line. Without a compiler they stay Python."""

import os
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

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
        built, source = Path(self.get_ext_filename(extension.name)), Path(extension.sources[0])
        return not built.exists() or built.stat().st_mtime < source.stat().st_mtime

    def build_extensions(self) -> None:
        translated = cythonize(
            self.extensions, build_dir="build/c", compiler_directives=DIRECTIVES, quiet=True
        )
        sources = {extension.name: extension.sources for extension in translated}
        for extension in self.extensions:
            extension.sources = sources[extension.name]
            extension.extra_compile_args = GCC_FLAGS * (self.compiler.compiler_type != "msvc")
        self.parallel = self.parallel or os.cpu_count()
        super().build_extensions()


setup(
    cmdclass={"build_ext": BuildFromPython},
    ext_modules=[
        Extension(".".join(path.with_suffix("").parts), [path.as_posix()], optional=True)
        for path in sorted(Path("spacy_multipointer").rglob("*.py"))
        if path.read_bytes().startswith(b"# cython:")
    ],
)
