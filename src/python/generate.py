"""Writes the extension's C source from the headers: generate.py OUTPUT COMPILER [FLAG...]."""

import re
import subprocess
import sys
from pathlib import Path

import cffi
from pycparser import c_ast, c_generator, c_parser

ROOT = Path(__file__).resolve().parents[2]
HEADERS = [
    "cells/cells.h",
    "condense/gradient.h",
    "picture/still.h",
    "python/watch.h",
    "scene/loads.h",
    "scene/weight.h",
]
INCLUDES = "".join(f'#include "{header}"\n' for header in HEADERS)

# cffi knows the first kind itself, and needs no more than the name of the second.
STANDARD_TYPES = ["bool", "size_t", "uint32_t", "FILE"]
FOREIGN_TYPES = ["gdImagePtr"]

BESIDE_THE_HEADERS = """
    void *malloc(size_t);
    void free(void *);
    extern "Python" int python_evaluate(void *, const solver_batch *);
    extern "Python" int python_poll(void);
"""


def preprocess(compiler: list[str]) -> str:
    """The project's own lines of the headers, without those of the system's."""
    command = [*compiler, "-E", "-D__attribute__(x)=", "-x", "c", "-"]
    output = subprocess.run(command, input=INCLUDES, stdout=subprocess.PIPE, text=True, check=True)
    pieces = re.split(r'^# \d+ "(.*)".*$', output.stdout, flags=re.MULTILINE)
    folders = {ROOT / "include", ROOT / "src"}
    files = zip(pieces[1::2], pieces[2::2], strict=True)
    # A system's macro, such as bool, is marked as lying in the file that uses it.
    return "".join(text for file, text in files if folders & set(Path(file).resolve().parents))


def declarations(source: str) -> str:
    """The same, with prototypes in place of inline functions."""
    names = STANDARD_TYPES + FOREIGN_TYPES
    tree = c_parser.CParser().parse("".join(f"typedef int {name};" for name in names) + source)
    del tree.ext[: len(names)]
    for index, node in enumerate(tree.ext):
        if isinstance(node, c_ast.FuncDef):
            node.decl.storage = node.decl.funcspec = []
            tree.ext[index] = node.decl
    opaque = "".join(f"typedef ... *{name};\n" for name in FOREIGN_TYPES)
    return opaque + str(c_generator.CGenerator().visit(tree))


def main(output: str, *compiler: str) -> None:
    builder = cffi.FFI()
    builder.cdef(declarations(preprocess(list(compiler))) + BESIDE_THE_HEADERS)
    builder.set_source("condense._library", INCLUDES)
    builder.emit_c_code(output)
    Path(output).touch()  # cffi leaves an unchanged file alone, and the build would ask again


if __name__ == "__main__":
    main(*sys.argv[1:])
