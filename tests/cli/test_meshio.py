"""meshio reads the frames and surfaces of the command given as the argument."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

try:
    import meshio
    import numpy as np
except ImportError:
    sys.exit(77)

CORNERS = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 1], [7, 7, 7]]


def volumes(points, cells):
    size = cells.shape[1] - 1
    return np.linalg.det((points[cells[:, 1:]] - points[cells[:, :1]])[:, :, :size])


def check(folder, kind, points, cells, integrator):
    points, cells = np.array(points, dtype=float), np.array(cells)
    meshio.write(folder / "body.vtu", meshio.Mesh(points, [(kind, cells)]))
    scene = {
        "mesh": "body.vtu",
        "material": {"young": 1e5, "poisson": 0.3, "density": 1000},
        "gravity": [0, -10, 0],
        "pins": [{"box": [[0, -9, -9], [0, 9, 9]]}],
        "time": {"dt": 0.1, "steps": 1, "integrator": integrator},
    }
    (folder / "scene.json").write_text(json.dumps(scene))
    command = [sys.argv[1], "run", folder / "scene.json", "--out", folder]
    subprocess.run([*command, "--surfaces", "--quiet"], check=True)

    frame = meshio.read(folder / "frame_0001.vtu")
    moved = frame.points - points
    assert frame.points.dtype == np.float64
    assert moved[:, 1].min() < -0.01
    np.testing.assert_array_equal(frame.cells_dict[kind], cells)
    np.testing.assert_array_equal(frame.point_data["displacement"], moved)
    np.testing.assert_allclose(frame.point_data["velocity"], moved / 0.1, atol=1e-12)
    ratios = volumes(frame.points, cells) / volumes(points, cells)
    np.testing.assert_allclose(frame.cell_data["volume_ratio"][0], ratios, rtol=1e-6)
    assert frame.cell_data["von_mises"][0].shape == (len(cells),)

    surface = meshio.read(folder / "surface_0001.obj")
    np.testing.assert_allclose(surface.points, frame.points[:-1], atol=1e-8)
    if kind == "tetra":
        enclosed = np.linalg.det(surface.points[surface.cells_dict["triangle"]]).sum()
        np.testing.assert_allclose(enclosed, abs(volumes(frame.points, cells)).sum())


def check_second_order(folder, kind, raised, corners, spans):
    """One cell, raised by the scene, under a pull along x and with its modes."""
    cells = [(kind, np.arange(len(corners))[None])]
    meshio.write(folder / "body.vtu", meshio.Mesh(np.array(corners, dtype=float), cells))
    stretch = {"box": [[1, -9, -9], [1, 9, 9]], "translate": [1e-4, 0, 0]}
    scene = {
        "mesh": "body.vtu",
        "order": 2,
        "material": {"model": "linear", "young": 1e4, "poisson": 0, "density": 1},
        "pins": [{"box": [[0, -9, -9], [0, 9, 9]]}, stretch],
        "static": {},
        "modes": 2,
    }
    (folder / "scene.json").write_text(json.dumps(scene))
    command = [sys.argv[1], "run", folder / "scene.json", "--out", folder]
    subprocess.run([*command, "--quiet"], check=True)

    start, frame = (meshio.read(folder / f"frame_000{step}.vtu") for step in range(2))
    nodes = start.points[frame.cells_dict[raised][0]]
    np.testing.assert_array_equal(start.points[: len(corners)], corners)
    np.testing.assert_array_equal(nodes[len(corners) :], nodes[np.array(spans)].mean(axis=1))
    np.testing.assert_allclose(frame.point_data["stress"] - [1, 0, 0, 0, 0, 0], 0, atol=1e-3)

    modes = meshio.read(folder / "modes.vtu")
    np.testing.assert_array_equal(modes.points, frame.points)
    np.testing.assert_array_equal(modes.cells_dict[raised], frame.cells_dict[raised])
    for shape in (modes.point_data["mode_1"], modes.point_data["mode_2"]):
        np.testing.assert_array_equal(shape.any(axis=1), start.points[:, 0] == 0.5)


SQUARE = [[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]]
CUBE = SQUARE + [[x, y, 1] for x, y, _ in SQUARE]
RING = [[0, 1], [1, 2], [2, 3], [3, 0]]
CUBE_EDGES = RING + [[a + 4, b + 4] for a, b in RING] + [[a, a + 4] for a in range(4)]
ACROSS = [[0, 7], [1, 6], [0, 5], [3, 6], [0, 2], [4, 6], [0, 6]]

with tempfile.TemporaryDirectory() as name:
    for scheme in ["backward-euler", "bdf2"]:
        check(Path(name), "tetra", CORNERS, [[0, 1, 2, 3], [2, 1, 3, 4]], scheme)
        check(Path(name), "triangle", [*CORNERS[:3], [7, 7, 0]], [[0, 1, 2]], scheme)
    check_second_order(Path(name), "quad", "quad9", SQUARE, [*RING, [0, 2]])
    check_second_order(Path(name), "hexahedron", "hexahedron27", CUBE, CUBE_EDGES + ACROSS)
