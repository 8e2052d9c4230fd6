"""Meshes as arrays."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import doubles, integers, pointer, sized, view
from ._errors import InputError, text
from ._library import ffi, lib

_LAYOUTS = [lib.cell_layout_of(kind) for kind in range(lib.CELL_KINDS)]
_KINDS = {text(layout.name): kind for kind, layout in enumerate(_LAYOUTS)}


def _kind_named(name: str) -> int:
    if name not in _KINDS:
        raise InputError(f'unknown kind of cell "{name}"; the kinds are {", ".join(_KINDS)}')
    return _KINDS[name]


def _name_fitting(nodes: int, dimension: int) -> str:
    for name, kind in reversed(_KINDS.items()):  # solids come before faces
        if _LAYOUTS[kind].node_count == nodes and 2 <= _LAYOUTS[kind].shape.dimension <= dimension:
            return name
    raise InputError(f"no kind of cell in {dimension} dimensions has {nodes} nodes")


@dataclass(eq=False)
class Mesh:
    """Stands in a scene for a mesh file.

    `cells` has a row of nodes for each cell, in VTK's order. For a mixture, or for a surface that
    could be taken for a solid, give them by kind, as meshio's `cells_dict` does: {"quad": rows}.
    """

    points: ArrayLike
    cells: ArrayLike | Mapping[str, ArrayLike]
    groups: ArrayLike | None = None  # a number for each cell
    sets: dict[str, ArrayLike] = field(default_factory=dict)  # of vertices

    @staticmethod
    def grid(cells: Sequence[int], lengths: Sequence[float], kind: str | None = None) -> "Mesh":
        """A box of tets or triangles, or of `kind`, with the sets "xmin", "xmax" and so on."""
        number = _kind_named(kind or ("triangle" if len(cells) == 2 else "tetra"))
        layout = _LAYOUTS[number]
        counts = integers(cells, (layout.shape.dimension,), "cells")
        sides = doubles(lengths, counts.shape, "lengths")
        mesh = lib.condense_mesh_grid_of(number, pointer(counts), pointer(sides))
        if not mesh:
            raise InputError(f"there can be no grid of {cells} cells with the lengths {lengths}")
        try:
            return Mesh(
                view(mesh.positions, (mesh.vertex_count, mesh.dimension)).copy(),
                view(mesh.cells.nodes, (mesh.element_count, layout.node_count), np.intc).copy(),
                sets={
                    text(side.name): view(side.members, (side.count,), np.intc).copy()
                    for side in mesh.node_sets[0 : mesh.node_set_count]
                },
            )
        finally:
            lib.condense_mesh_free(mesh)


class MeshArrays:
    """A mesh as it was when it was given, in the library's types."""

    def __init__(self, mesh: Mesh) -> None:
        self.points = doubles(mesh.points, (None, None), "points")
        by_kind = mesh.cells
        if not isinstance(by_kind, Mapping):
            rows = integers(by_kind, (None, None), "cells")
            by_kind = {_name_fitting(rows.shape[1], self.points.shape[1]): rows}

        blocks = {_kind_named(name): rows for name, rows in by_kind.items()}
        nodes = [
            integers(rows, (None, _LAYOUTS[kind].node_count), "cells")
            for kind, rows in blocks.items()
        ]
        if not nodes:
            raise InputError("there are no cells")
        counts = [len(rows) for rows in nodes]
        self.kinds = np.repeat(list(blocks), counts).astype(np.ubyte)
        lengths = np.repeat([rows.shape[1] for rows in nodes], counts)
        self.starts = integers(np.append(0, np.cumsum(lengths)), (None,), "cells")
        self.nodes = np.concatenate([rows.ravel() for rows in nodes])
        self.groups = (
            None if mesh.groups is None else integers(mesh.groups, (sum(counts),), "groups")
        )
        self.sets = {
            name: integers(each, (None,), f'set "{name}"') for name, each in mesh.sets.items()
        }

    def describe(self, kept: list[Any]) -> Any:
        """A condense_mesh_arrays, which lasts as long as this object and `kept` do."""
        names = [ffi.new("char[]", name.encode()) for name in self.sets]
        members = zip(names, self.sets.values(), strict=True)
        rows = [
            {"name": name, "count": len(each), "members": pointer(each)} for name, each in members
        ]
        sets = ffi.new("condense_mesh_set[]", rows)
        arrays = sized(
            "condense_mesh_arrays",
            vertex_count=self.points.shape[0],
            dimension=self.points.shape[1],
            positions=pointer(self.points),
            cell_count=len(self.kinds),
            cells=[pointer(self.kinds), pointer(self.starts), pointer(self.nodes)],
            groups=pointer(self.groups),
            set_count=len(sets),
            sets=sets,
        )
        kept += [names, sets, arrays]
        return arrays
