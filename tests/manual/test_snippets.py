"""Every snippet of the README and the manual, against an installed build."""

import json
import re
import shutil
from pathlib import Path

import pytest

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
MODULES = "condense_fem condense_collision condense_mesh"


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def each_block(language):
    return pytest.mark.parametrize(
        "text",
        [
            pytest.param(text, id=f"{page.stem}-{k}")
            for page in PAGES
            for k, text in enumerate(blocks(page, language))
        ],
    )


def test_every_language_has_a_test():
    found = {name for page in PAGES for name in re.findall(r"```(\w+)", page.read_text())}
    assert found == {"c", "json", "sh", "cmake", "python", "py"}


@each_block("c")
def test_a_program_runs_and_a_fragment_compiles(text, shell, tmp_path):
    compiler = f"cc -std=c11 -Wall -Werror $(pkg-config --cflags {MODULES}) snippet.c"
    if "int main(" in text:
        (tmp_path / "snippet.c").write_text(text)
        shell(f"{compiler} $(pkg-config --libs {MODULES}) && ./a.out")
        return
    functions, statements = re.fullmatch(r"((?:static .*?^}\n)*)(.*)", text, re.S | re.M).groups()
    (tmp_path / "snippet.c").write_text(
        f'#include "context.h"\n{functions}int snippet(void) {{\n{statements}return 0;\n}}\n'
    )
    shell(f"{compiler} -I'{HERE}' -Wno-unused-function -fsyntax-only")


RUBBER = {"material": {"young": 1e6, "poisson": 0.3, "density": 1000}}
BAR = RUBBER | {"mesh": "bar.msh", "translate": [0, 0, 0.1]}


def scene_round(keys):
    if "attach" in keys:
        skirt = {"mesh": "skirt.obj", "shell": {"thickness": 0.001}} | keys
        return RUBBER | {"bodies": [{"mesh": "ring.msh"}, skirt]}
    if "pressures" in keys:
        return RUBBER | {"mesh": "finger.msh"} | keys
    return keys if {"mesh", "bodies"} & keys.keys() else BAR | keys


@each_block("json")
def test_a_scene_runs(text, shell, tmp_path):
    scene = scene_round(json.loads(text if text.startswith("{") else f"{{{text}}}"))
    if "static" not in scene:
        scene["time"] = {"dt": 0.01} | scene.get("time", {}) | {"steps": 12}
    (tmp_path / "scene.json").write_text(json.dumps(scene))
    shell("condense run scene.json")


def check_what_it_names(commands):
    """For those that install packages or build the project, as .ci/run does in its own folders."""
    build_files = "".join(
        path.read_text()
        for folder in ("src", "tests")
        for path in (ROOT / folder).rglob("CMakeLists.txt")
    )
    for name in re.findall(r"(?:-D|--target |-R )(\w+)", commands):
        assert name in build_files
    for path in re.findall(r"(?:^| )((?:\.ci|tests|examples|\./src)/[\w/-]+)", commands, re.M):
        assert (ROOT / path).exists()


@each_block("sh")
def test_commands_run(text, shell, tmp_path):
    if not text.startswith(("condense ", "cc ")):
        check_what_it_names(text)
        return
    first_page = ROOT / "docs/getting-started.md"
    (tmp_path / "beam.c").write_text(blocks(first_page, "c")[0])
    (tmp_path / "gripper.json").write_text(blocks(first_page, "json")[0])
    (tmp_path / "scene.json").write_text(json.dumps(BAR | {"time": {"dt": 0.01, "steps": 2}}))
    shutil.copy(ROOT / "examples/minimal.c", tmp_path / "host.c")
    shell(text)


@each_block("cmake")
def test_a_project_builds(text, shell, tmp_path):
    if "FetchContent" in text:  # which the stage `subproject` builds
        project = (ROOT / "tests/install/CMakeLists.txt").read_text()
        for call in re.findall(r"^\w*\(?FetchContent.*?\)", text, re.MULTILINE):
            assert call in project
        return
    shutil.copy(ROOT / "examples/minimal.c", tmp_path)
    (tmp_path / "CMakeLists.txt").write_text(
        f"cmake_minimum_required(VERSION 3.21)\nproject(host C)\nadd_executable(host minimal.c)\n{text}"
    )
    assert "converged" in shell("cmake -B build && cmake --build build && build/host")


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=str)
def test_the_python_on_a_page_runs(page, monkeypatch):
    monkeypatch.chdir(ROOT)
    names = {}
    exec("\n".join(blocks(page, "python")), names)  # noqa: S102
    assert names["simulation"].steps_taken > 0


@each_block("py")
def test_a_stiffer_beam_sags_less_in_pytorch(text):
    names = {"torch": pytest.importorskip("torch")}
    names["scene"] = ROOT / "examples/scenes/cantilever.json"
    exec(text, names)  # noqa: S102
    assert names["young"].grad > 0


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`.*?`", "", page.read_text(), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)
