import subprocess
import sys

import pytest

import condense
from scenes import bar


def test_the_package_leaves_pytorch_alone():
    code = "import sys, condense; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.fixture
def torch():
    pytest.importorskip("torch")
    return pytest.importorskip("condense.torch").torch


def test_autograd_agrees_with_differences(torch):
    scene = bar(time={"dt": 0.02, "steps": 3, "integrator": "bdf2"}, tolerance=1e-11)

    def tip(stiffness, gravity, velocity):
        inputs = {"young": 1e6 * stiffness, "gravity": gravity, "v": velocity}
        x, v = condense.torch.simulate(scene, inputs)
        return x[:, -1], v[1, -1]

    values = 1, [0, 1, -9], [0, 0.1, 0]
    inputs = [torch.tensor(each, dtype=torch.float64, requires_grad=True) for each in values]
    assert torch.autograd.gradcheck(tip, inputs, eps=1e-4, atol=1e-7, rtol=1e-4)


def test_a_gradient_has_its_inputs_type(torch):
    gravity = torch.zeros(3, requires_grad=True)
    x, _ = condense.torch.simulate(bar(pins=[]), {"gravity": gravity, "young": torch.tensor(2e6)})
    x[-1, 0, 2].backward()
    assert x.shape == (6, 63, 3) and gravity.grad.dtype == torch.float32
    assert gravity.grad.tolist() == pytest.approx([0, 0, 0.02**2 * 21], abs=1e-7)


def test_a_density_that_moves_a_centre_of_spin_needs_the_velocities(torch):
    mesh = condense.Mesh.grid([2, 1, 1], [0.2, 0.1, 0.1], "hexahedron")
    mesh.groups = [0, 1]
    scene = bar(mesh=mesh, materials=[{"group": 1}], pins=[], angular_velocity=[0, 0, 1])
    density = torch.tensor([900.0, 1100], requires_grad=True)
    with pytest.raises(condense.InputError, match='give "v"'):
        condense.torch.simulate(scene, {"density": density})
    x, _ = condense.torch.simulate(scene, {"density": density, "v": [0.1, 0, 0]})
    assert x[-1, 0, 0].item() == pytest.approx(0.012, abs=1e-10)
