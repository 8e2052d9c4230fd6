"""Has Gmsh, TetGen and meshio write one body in every form: generate.py FOLDER.

The body is two unit cubes (or squares) side by side along x: group 1 on the left, group 2 on the
right, and vertex set 7, "wall", at x = 0. FOLDER/files.txt says what each file holds. The script
also builds a German locale and seeds for the fuzzer there.

FOLDER/curved.txt lists the files of a quarter ring, of radii 1 and 2 and height 1, in each kind of
cell. Its inner side is set 7. FOLDER/surfaces.txt lists those of the first body's surface.
"""

import base64
import os
import shutil
import subprocess
import sys
import zlib
from itertools import product
from pathlib import Path

import meshio
import numpy as np

GEOMETRY = """SetFactory("OpenCASCADE");
{shape}(1) = {{0, 0, 0, {size}}}; {shape}(2) = {{1, 0, 0, {size}}}; Coherence;
Physical {body}("left", 1) = {{1}}; Physical {body}("right", 2) = {{2}};
Physical {side}("wall", 7) = {side} In BoundingBox {{-0.1, -1, -1, 0.1, 2, 2}};
Mesh.MeshSizeMin = 0.8; Mesh.MeshSizeMax = 0.8; Mesh.SaveGroupsOfNodes = 1;
"""
SOLID = GEOMETRY.format(shape="Box", size="1, 1, 1", body="Volume", side="Surface")
PLANE = GEOMETRY.format(shape="Rectangle", size="1, 1", body="Surface", side="Curve")

RING = """Point(1) = {{1, 0, 0}};
side[] = Extrude {{1, 0, 0}} {{ Point{{1}}; Layers{{2}}; }};
face[] = Extrude {{{{0, 0, 1}}, {{0, 0, 0}}, Pi / 2}} {{ Curve{{side[1]}}; Layers{{6}}; {flat} }};
{solid}
Physical {body}(1) = {{{whole}}};
Physical {side}(7) = {side} In BoundingBox {{-0.1, -0.1, -1, 1.1, 1.1, 2}};
"""
TALL = "tall[] = Extrude {{0, 0, 1}} {{ Surface{{face[1]}}; Layers{{2}}; {} }};"
# For each shape: how the ring's face and its height are cut, and the types of its three kinds.
RINGS = {
    "triangle": ("", None, ("triangle", "triangle6", None)),
    "quad": ("Recombine;", None, ("quad", "quad9", "quad8")),
    "tetra": ("", "", ("tetra", "tetra10", None)),
    "wedge": ("", "Recombine;", ("wedge", "wedge18", "wedge15")),
    "hexahedron": ("Recombine;", "Recombine;", ("hexahedron", "hexahedron27", "hexahedron20")),
}

rows, curved_rows, surface_rows = [], [], []


def expect(name, dimension, counts, groups="-", wall="-"):
    """`groups` and `wall` are "numbers", "names" or "-" where the file has none."""
    rows.append(f"{name} {dimension} {counts[0]} {counts[1]} {groups} {wall}")


def run(*command):
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def counts_of(mesh, dimension):
    kind = "tetra" if dimension == 3 else "triangle"
    return len(mesh.points), sum(len(c.data) for c in mesh.cells if c.type.startswith(kind))


def write_with_gmsh(dimension):
    script = [SOLID if dimension == 3 else PLANE, f"Mesh {dimension};"]
    saved = []

    def save(order, name, groups, wall, **options):
        name = f"gmsh{dimension}d_order{order}_{name}"
        options = {"Binary": 0, "MshFileVersion": 4.1, "SaveParametric": 0} | options
        script.extend(f"Mesh.{key} = {value};" for key, value in options.items())
        script.append(f'Save "{name}";')
        saved.append((order, name, groups, wall))

    def save_msh(order, label, **options):
        for version, binary in product((2.2, 4.1), (0, 1)):
            name = f"{label}{version}_{binary}.msh"
            save(order, name, "names", "names", MshFileVersion=version, Binary=binary, **options)
        save(order, f"{label}4.0.msh", "names", "names", MshFileVersion=4.0, **options)

    for order in (1, 2, 3):
        script.append(f"SetOrder {order};" if order > 1 else "")
        save_msh(order, "")
        save(order, "1.msh", "numbers", "numbers", MshFileVersion=1)
        save(order, "text.mesh", "numbers", "numbers", SaveElementTagType=2)
        if order < 3:
            save(order, "text.vtk", "numbers", "numbers")
            save(order, "binary.vtk", "numbers", "numbers", Binary=1)
            save(order, "text.inp", "names", "names")
    save_msh(3, "parametric", SaveParametric=1)
    script.append(f'Physical {"Volume" if dimension == 3 else "Surface"}("both", 3) = {{1, 2}};')
    save_msh(3, "overlapping")
    script.append("PartitionMesh 2;")
    save(3, "partitioned_0.msh", "names", "names")
    save(3, "partitioned_4.0.msh", "names", "names", MshFileVersion=4.0)
    save(3, "partitioned_1.msh", "names", "names", Binary=1)
    Path("body.geo").write_text("\n".join(script) + "\n")
    run("gmsh", "body.geo", "-", "-v", "1")

    meshes = {k: meshio.read(f"gmsh{dimension}d_order{k}_2.2_0.msh", "gmsh") for k in (1, 2, 3)}
    for order, name, groups, wall in saved:
        expect(name, dimension, counts_of(meshes[order], dimension), groups, wall)
    return meshes


def write_with_tetgen():
    def point(x, y, z):
        return 4 * x + 2 * y + z

    ring = [(0, 0), (1, 0), (1, 1), (0, 1)]
    facets = [(7 if x == 0 else 8 + x, [point(x, *p) for p in ring]) for x in range(3)]
    for x, (p, q) in product(range(2), zip(ring, ring[1:] + ring[:1])):
        facets.append((8, [point(x, *p), point(x + 1, *p), point(x + 1, *q), point(x, *q)]))
    for name, switches, first in [("one", "gk", 1), ("zero", "nn", 0), ("quadratic", "o2", 1)]:
        lines = ["12 3 0 0"]
        lines += [f"{point(*p) + first} {p[0]} {p[1]} {p[2]}" for p in np.ndindex(3, 2, 2)]
        lines.append(f"{len(facets)} 1")
        lines += [f"1 0 {mark}\n4 " + " ".join(str(v + first) for v in f) for mark, f in facets]
        lines += ["0", "2", "1 0.5 0.5 0.5 1 -1", "2 1.5 0.5 0.5 2 -1"]
        Path(f"tetgen_{name}.poly").write_text("\n".join(lines) + "\n")
        run("tetgen", f"-pQA{switches}a0.1", f"tetgen_{name}.poly")
        stem = f"tetgen_{name}.1"
        counts = [Path(f"{stem}.{part}").read_text().split()[0] for part in ("node", "ele")]
        expect(f"{stem}.{'node' if first else 'ele'}", 3, counts, "numbers", "numbers")
        if "g" in switches:
            expect(f"{stem}.mesh", 3, counts, "numbers", "numbers")
            expect(f"{stem}.vtk", 3, counts, "numbers")


def write_with_meshio(source, dimension, order):
    labels = source.cell_data["gmsh:physical"]
    forms = [(f"{b}.msh", "gmsh22", {"binary": b}) for b in (False, True)]
    forms += [(f"{v}{b}.vtk", v, {"binary": b}) for v in ("vtk42", "vtk51") for b in (False, True)]
    forms += [("text.vtu", "vtu", {"binary": False})]
    for packing, header in product((None, "zlib"), ("UInt32", "UInt64")):
        options = {"compression": packing, "header_type": header}
        forms.append((f"{packing}_{header}.vtu", "vtu", options))
    if order == 1:
        forms += [("text.mesh", "medit", {}), ("binary.meshb", "medit", {})]
    # A field that no reader needs, with numbers that no coordinate may have.
    noise = {"noise": np.full((len(source.points), 3), np.nan)}
    prefix = f"meshio{dimension}d_order{order}_"
    counts = counts_of(source, dimension)
    for name, file_format, options in forms:
        data = {"gmsh:physical": labels, "gmsh:geometrical": labels}
        fields = {} if file_format == "gmsh22" else dict(noise)
        mesh = meshio.Mesh(source.points, source.cells, point_data=fields, cell_data=data)
        meshio.write(prefix + name, mesh, file_format, **options)
        expect(prefix + name, dimension, counts, "numbers", "numbers")

    body = source.cells[-1].type
    bare = [("bare.inp", "abaqus", {})]
    bare += [(f"bare{b}.msh", "gmsh", {"binary": b}) for b in (False, True)]
    if order == 1:
        bare.append(("bare.node", "tetgen", {}) if dimension == 3 else ("bare.obj", "obj", {}))
    for name, file_format, options in bare:
        points = source.points[:, : 3 if file_format == "obj" else dimension]
        mesh = meshio.Mesh(points, [(body, source.cells_dict[body])])
        meshio.write(prefix + name, mesh, file_format, **options)
        expect(prefix + name, dimension, counts)
    # Gmsh itself writes format 4.0 only as text.
    mesh = meshio.Mesh(source.points, [(body, source.cells_dict[body])])
    meshio.gmsh.write(prefix + "bare4.0.msh", mesh, "4.0", binary=True)
    expect(prefix + "bare4.0.msh", dimension, counts)


def write_appended(mesh, encoding, packed, header, order):
    """The forms of VTU that ParaView writes and meshio does not."""
    tets = mesh.cells_dict["tetra"]
    arrays = [
        ("CellData", "MaterialIds", "Int16", mesh.cell_data_dict["gmsh:physical"]["tetra"]),
        ("Points", "Points", "Float64" if packed else "Float32", mesh.points),
        ("Cells", "connectivity", "Int64", tets),
        ("Cells", "offsets", "Int32", 4 * np.arange(1, len(tets) + 1)),
        ("Cells", "types", "UInt8", np.full(len(tets), 10)),
    ]

    def as_bytes(values, kind):
        return np.asarray(values, np.dtype(kind.lower()).newbyteorder(order[0])).tobytes()

    data, sections = b"", {}
    for section, name, kind, values in arrays:
        sections[section] = sections.get(section, "") + (
            f'<DataArray type="{kind}" Name="{name}" format="appended" offset="{len(data)}" '
            f'NumberOfComponents="{3 if name == "Points" else 1}"/>\n'
        )
        raw = as_bytes(values, kind)
        parts = [as_bytes([len(raw)], header), raw]
        if packed:
            blocks = [zlib.compress(raw[i : i + 500]) for i in range(0, len(raw), 500)]
            sizes = [len(blocks), 500, len(raw) % 500, *map(len, blocks)]
            parts = [as_bytes(sizes, header), b"".join(blocks)]
        data += b"".join(base64.b64encode(p) if encoding == "base64" else p for p in parts)
    compressor = 'compressor="vtkZLibDataCompressor"' if packed else ""
    head = (
        f'<VTKFile type="UnstructuredGrid" byte_order="{order}" header_type="{header}" {compressor}>'
        f'<UnstructuredGrid><Piece NumberOfPoints="{len(mesh.points)}" NumberOfCells="{len(tets)}">'
        + "".join(f"<{tag}>{text}</{tag}>" for tag, text in sections.items())
        + f'</Piece></UnstructuredGrid><AppendedData encoding="{encoding}">\n _'
    )
    name = f"appended_{encoding}_{packed}_{header}_{order}.vtu"
    Path(name).write_bytes(head.encode() + data + b"\n</AppendedData></VTKFile>\n")
    expect(name, 3, counts_of(mesh, 3), "numbers")


def write_ring(kind, order, incomplete, flat, tall):
    if tall is None:
        script = RING.format(flat=flat, solid="", body="Surface", whole="face[1]", side="Curve")
    else:
        solid = TALL.format(tall)
        script = RING.format(flat=flat, solid=solid, body="Volume", whole="tall[1]", side="Surface")
    script += f"Mesh.ElementOrder = {order}; Mesh.SecondOrderIncomplete = {incomplete};\n"
    script += "Mesh.SaveElementTagType = 2; Mesh 3;\n"
    forms = [("2.msh", 2.2, 0), ("4.msh", 4.1, 1), ("1.msh", 1, 0), ("4.0.msh", 4.0, 0)]
    forms.append(("text.vtk", 4.1, 0))
    if not kind.startswith("wedge"):  # Gmsh 4.8 leaves them out
        forms.append(("text.mesh", 4.1, 0))
    if not kind.startswith("wedge1"):  # Gmsh 4.8 calls these C3D6
        forms.append(("text.inp", 4.1, 0))
    for name, version, binary in forms:
        script += f"Mesh.MshFileVersion = {version}; Mesh.Binary = {binary};\n"
        script += f'Save "ring_{kind}_{name}";\n'
        curved_rows.append(f"ring_{kind}_{name} {kind} {'-' if 'inp' in name else 7}")
    Path("ring.geo").write_text(script)
    run("gmsh", "ring.geo", "-", "-v", "1")

    if kind.startswith("wedge1"):  # meshio 5.0 does not know the order of their nodes
        return
    source = meshio.read(f"ring_{kind}_2.msh", "gmsh")
    body = meshio.Mesh(source.points, [(kind, source.cells_dict[kind])])
    forms = [("vtu", "vtu"), ("vtk", "vtk"), ("msh", "gmsh22")]
    forms += [("inp", "abaqus")] if kind not in ("hexahedron27", "quad", "quad9") else []
    forms += [("meshb", "medit")] if order == 1 else []
    for extension, file_format in forms:
        meshio.write(f"ring_{kind}_meshio.{extension}", body, file_format)
        curved_rows.append(f"ring_{kind}_meshio.{extension} {kind} -")


def write_surfaces():
    script = SOLID.replace("Coherence;", "BooleanUnion{Volume{1}; Delete;}{Volume{2}; Delete;}")
    script = script[: script.index("Physical")] + "Mesh.MeshSizeMax = 0.8; Mesh 2;\n"
    script += 'Save "skin.msh"; Save "skin_text.stl"; Mesh.Binary = 1; Save "skin_binary.stl";\n'
    Path("skin.geo").write_text(script)
    run("gmsh", "skin.geo", "-", "-v", "1")
    source = meshio.read("skin.msh", "gmsh")
    skin = meshio.Mesh(source.points, [("triangle", source.cells_dict["triangle"].astype("i4"))])
    names = ["skin_text.stl", "skin_binary.stl"]
    for extension, binary in product(("stl", "ply"), (False, True)):
        names.append(f"skin_{binary}.{extension}")
        meshio.write(names[-1], skin, binary=binary)
    surface_rows.extend(f"{name} {len(skin.points)} {len(skin.cells[0].data)}" for name in names)


def write_scraps():
    """Two cells of each kind, since the fuzzer cuts long files short. Returns their names."""
    kinds = [kind for _, _, some in RINGS.values() for kind in some if kind]
    names = []
    for kind in (kind for kind in kinds if not kind.startswith("wedge1")):
        source = meshio.read(f"ring_{kind}_2.msh", "gmsh")
        used, cells = np.unique(source.cells_dict[kind][:2], return_inverse=True)
        scrap = meshio.Mesh(source.points[used], [(kind, cells.reshape(2, -1).astype("i4"))])
        forms = [("msh", "gmsh"), ("vtk", "vtk"), ("vtu", "vtu")]
        forms += [("stl", "stl"), ("ply", "ply")] if kind == "triangle" else []
        for (extension, file_format), binary in product(forms, (False, True)):
            names.append(f"scrap_{kind}_{binary}.{extension}")
            meshio.write(names[-1], scrap, file_format, binary=binary)
    return names


def write_seeds():
    """The fuzzer's input is an extension, a line end and a file. TetGen's has parts between NULs."""
    Path("seeds").mkdir()
    listed = rows + curved_rows + surface_rows + write_scraps()
    for path in (Path(row.split()[0]) for row in listed):
        parts = [path]
        if path.suffix in (".node", ".ele"):
            parts = [path.with_suffix(suffix) for suffix in (".node", ".ele", ".face")]
        content = b"\0".join(part.read_bytes() for part in parts if part.exists())
        Path("seeds", path.name).write_bytes(parts[0].suffix.encode() + b"\n" + content)


def main():
    folder = Path(sys.argv[1])
    if (folder / "body.geo").exists():
        shutil.rmtree(folder)
    folder.mkdir(parents=True, exist_ok=True)
    os.chdir(folder)
    for dimension in (2, 3):
        meshes = write_with_gmsh(dimension)
        for order in (1, 2):
            write_with_meshio(meshes[order], dimension, order)
    for form in product(
        ("raw", "base64"), (0, 1), ("UInt32", "UInt64"), ("LittleEndian", "BigEndian")
    ):
        write_appended(meshes[1], *form)
    write_with_tetgen()
    for flat, tall, kinds in RINGS.values():
        for kind, order, incomplete in zip(kinds, (1, 2, 2), (0, 0, 1)):
            if kind:
                write_ring(kind, order, incomplete, flat, tall)
    write_surfaces()
    write_seeds()
    run("localedef", "-i", "de_DE", "-f", "ISO-8859-1", "./de_DE")
    Path("curved.txt").write_text("\n".join(curved_rows) + "\n")
    Path("surfaces.txt").write_text("\n".join(surface_rows) + "\n")
    Path("files.txt").write_text("\n".join(rows) + "\n")


main()
