"""Steady diffusion in a periodic cell: ∇·(D ∇c) = 0 under a unit mean gradient along each axis."""

from martensia.physics.cell.generators import smooth_cell, voronoi_cell
from martensia.physics.cell.problem import CellProblem
from martensia.physics.cell.solver import CellSolution, solve_cell

__all__ = ["CellProblem", "CellSolution", "smooth_cell", "solve_cell", "voronoi_cell"]
