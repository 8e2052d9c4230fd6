"""A scene as text and arrays, which can be read again in another process."""

import json
import math
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ._errors import InputError, text
from ._library import ffi, lib
from ._mesh import Mesh, MeshArrays

Scene = str | os.PathLike[str] | Mapping[str, Any]


class Source:
    def __init__(self, scene: Scene) -> None:
        self.meshes: list[MeshArrays] = []
        if isinstance(scene, Mapping):
            self.path = "scene"
            self.text = json.dumps(self._plain(scene, "", {}), separators=(",", ":")).encode()
        else:
            self.path = str(Path(scene).absolute())
            self.text = Path(scene).read_bytes()

    def _plain(self, value: Any, place: str, numbers: dict[Mesh, int]) -> Any:
        """What JSON can hold. Paths become absolute, and meshes get names."""
        if hasattr(value, "tolist"):
            value = value.tolist()
        if isinstance(value, Mapping):
            dot = place and f"{place}."
            return {key: self._plain(each, f"{dot}{key}", numbers) for key, each in value.items()}
        if isinstance(value, list | tuple):
            return [self._plain(each, f"{place}[{k}]", numbers) for k, each in enumerate(value)]
        is_mesh = place.rpartition(".")[2] == "mesh"
        if is_mesh and isinstance(value, str | os.PathLike):
            return str(Path(value).absolute())
        if is_mesh and isinstance(value, Mesh):
            if value not in numbers:
                numbers[value] = len(self.meshes)
                try:
                    self.meshes.append(MeshArrays(value))
                except InputError as error:
                    raise InputError(f"scene: {place}: {error}") from None
            return f"Mesh {numbers[value]}"
        if isinstance(value, str | int | None) or isinstance(value, float) and math.isfinite(value):
            return value
        raise InputError(f"scene: {place}: a scene cannot hold {value!r} here")

    def parse(self) -> Any:
        """A scene_description, which the caller frees."""
        kept: list[Any] = []
        given = ffi.new("scene_given_mesh[]", len(self.meshes) + 1)
        for number, mesh in enumerate(self.meshes):
            name = ffi.new("char[]", f"Mesh {number}".encode())
            given[number] = [name, mesh.describe(kept)]
            kept.append(name)
        message, path = ffi.new("scene_message *"), os.fsencode(self.path)
        scene = lib.scene_parse_with_meshes(self.text, len(self.text), path, given, message)
        if not scene:
            raise InputError(text(message.text))
        return scene
