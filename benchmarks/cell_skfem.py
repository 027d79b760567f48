"""The cell problem in scikit-fem: bilinear elements, one for each pixel, and three solvers."""

import numpy as np
import pyamg
import skfem
from scipy.sparse import csr_matrix
from scipy.sparse.linalg import splu
from skfem.helpers import dot, grad, mul


@skfem.BilinearForm
def stiffness(u, v, w):
    return dot(mul(w.D, grad(u)), grad(v))


@skfem.LinearForm
def load(v, w):
    return -dot(w.flux, grad(v))


class Mesh:
    """The unit square or cube. It holds all that cells of one shape can share."""

    def __init__(self, shape):
        self.shape, sides = shape, np.array(shape)[:, None]
        mesh_type, element = {
            2: (skfem.MeshQuad, skfem.ElementQuad1),
            3: (skfem.MeshHex, skfem.ElementHex1),
        }[len(shape)]
        mesh = mesh_type.init_tensor(*(np.linspace(0, 1, count + 1) for count in shape))
        # Two Gauss points on each axis are exact here, and cheaper than the default rule.
        self.basis = skfem.Basis(mesh, element(), intorder=3)
        self.pixels = tuple((mesh.p[:, mesh.t].mean(axis=1) * sides).astype(int))
        images = np.ravel_multi_index(tuple(np.rint(mesh.p * sides).astype(int)), shape, "wrap")
        periodic = csr_matrix((np.ones(len(images)), (np.arange(len(images)), images)))
        self.spread = periodic[:, 1:]  # The first node is pinned.
        self.gather = self.spread.T.tocsr()

    def solve(self, diffusivity, solver, tolerance=None):
        """The corrector with zero mean, and the effective tensor from the energy."""
        tensors = np.ascontiguousarray(np.moveaxis(diffusivity[self.pixels], 0, -1))[..., None]
        matrix = self.gather @ stiffness.assemble(self.basis, D=tensors) @ self.spread
        loads = np.array([self.gather @ load.assemble(self.basis, flux=row) for row in tensors])
        fields = solver(matrix, loads, tolerance)
        work = loads @ fields.T
        effective = tensors.mean(axis=(2, 3)) - work - work.T + fields @ (matrix @ fields.T)
        fields = np.pad(fields, ((0, 0), (1, 0)))
        return (fields - fields.mean(axis=1, keepdims=True)).reshape(-1, *self.shape), effective


def direct(matrix, loads, tolerance):
    options = {"SymmetricMode": True, "DiagPivotThresh": 0.0}
    return splu(matrix.tocsc(), "MMD_AT_PLUS_A", options=options).solve(loads.T).T


def multigrid(build):
    def solve(matrix, loads, tolerance):
        levels = build(matrix, max_coarse=100, coarse_solver="splu")
        return np.array([levels.solve(b, tol=tolerance, accel="cg") for b in loads])

    return solve


def classical(matrix, **options):
    """One sweep down and its mirror image up: half the default's work, and still symmetric."""
    return pyamg.ruge_stuben_solver(
        matrix,
        strength=("classical", {"theta": 0.25, "norm": "min"}),
        presmoother=("gauss_seidel", {"sweep": "forward"}),
        postsmoother=("gauss_seidel", {"sweep": "backward"}),
        **options,
    )


MULTIGRID = {
    "Ruge-Stüben CG": multigrid(classical),
    "aggregation CG": multigrid(pyamg.smoothed_aggregation_solver),
}
