"""Pictures of a cycle's fields: the animation, and slices with the lattice rebuilt."""

import numpy as np
from plotly.colors import hex_to_rgb, sequential

from martensia.alloys.fractions import to_frame
from martensia.alloys.sublattice import site_atomic_numbers
from martensia.physics.apfc import Branch, CycleResult, Snapshot, rebuild_density
from martensia.physics.apfc.observers import SNAPSHOT_FRACTIONS
from martensia.physics.theta import Theta
from martensia.reports.figures import BLUE, GREEN, ORANGE, RED, new_figure
from martensia.reports.page import Frame, Page, Picture

_WINDOW = 12
_LARGEST_FRAME = 512
_PARENT, _ACUTE, _OBTUSE = (np.array(hex_to_rgb(each)) for each in ("#e9edf1", GREEN, "#5b3a8c"))


def add_animation(page: Page, cycle: CycleResult) -> None:
    branches = {"cooling": (cycle.cooling, BLUE), "heating": (cycle.heating, RED)}
    frames, figure = [], new_figure("temperature (K)", "product fraction")
    for name, (branch, colour) in branches.items():
        figure.add_scatter(x=branch.temperature, y=branch.fraction, name=name, line_color=colour)
        for snapshot in branch.snapshots:
            stride = -(-max(snapshot.m.shape) // _LARGEST_FRAME)
            picture = _picture(_phases(snapshot)[::stride, ::stride], _state(name, snapshot))
            frames.append(Frame(picture, snapshot.temperature, snapshot.fraction))
    page.heading("The cycle in motion")
    page.animation(
        frames,
        figure.update_yaxes(range=[-0.05, 1.05]),
        f"{_key(cycle)} Frames are closest together where the fraction changes.",
    )


def add_slices(page: Page, theta: Theta, cycle: CycleResult) -> None:
    on_x, on_y = site_atomic_numbers(to_frame([theta.composition or {"Ni": 1, "Ti": 1}]))[0]
    page.heading("Slices")
    page.text(
        f"The top row shows the whole grid. {_key(cycle)} The rows below rebuild the lattice on "
        f"the plane normal to λ2, in the {_WINDOW} × {_WINDOW} cells that vary most. The density "
        f"weights the Ni site (blue) by {on_x:.1f} and the Ti site (orange) by {on_y:.1f}, their "
        "mean atomic numbers"
        + ("." if theta.composition else " in NiTi, since this θ has no composition.")
        + " β is the median over the whole grid's product."
        * (cycle.cooling.snapshots[0].shear is not None)
    )
    top_row = "Variants" if _has_variants(cycle) else "Product fraction"
    for name in ("cooling", "heating"):
        phases, densities, sites = [], [], []
        for snapshot in _stages(getattr(cycle, name)):
            lattice = rebuild_density(
                snapshot, a0=theta.a0, atomic_numbers=(on_x, on_y), window=_WINDOW
            )
            phases.append(_picture(_phases(snapshot), _state(name, snapshot)))
            density = lattice.atomic_number - lattice.atomic_number.min()
            shaded = _shades(density / density.max(), sequential.Inferno)
            densities.append(_picture(shaded, _angle(snapshot)))
            occupancy = np.dstack([lattice.site_x, lattice.site_y]) ** 2
            absorbed = 255 - np.array([hex_to_rgb(BLUE), hex_to_rgb(ORANGE)])
            sites.append(_picture(255 - occupancy @ absorbed))
        page.pictures({top_row: phases, "Atomic density": densities, "Sites": sites})


def _stages(branch: Branch) -> list[Snapshot]:
    """The two ends, and the snapshots nearest to a quarter, a half and three quarters."""
    fractions = np.array([each.fraction for each in branch.snapshots])
    nearest = {int(np.abs(fractions - level).argmin()) for level in SNAPSHOT_FRACTIONS}
    return [branch.snapshots[index] for index in sorted(nearest | {0, len(fractions) - 1})]


def _has_variants(cycle: CycleResult) -> bool:
    return _is_twinned(cycle.cooling.snapshots[-1])


def _is_twinned(snapshot: Snapshot) -> bool:
    return snapshot.variant is not None and bool(snapshot.variant.any())


def _key(cycle: CycleResult) -> str:
    if _has_variants(cycle):
        return "The parent is grey, and the two twin-related variants are green and violet."
    return "The parent is grey, and the product is green."


def _state(branch: str, snapshot: Snapshot) -> str:
    return f"{branch}, {snapshot.temperature:.1f} K, {max(snapshot.fraction, 0):.0%}"


def _angle(snapshot: Snapshot) -> str:
    """The median angle of the cells that are wholly one variant, over the whole grid."""
    if snapshot.shear is None or snapshot.variant is None:
        return ""
    whole = np.abs(snapshot.variant if _is_twinned(snapshot) else snapshot.m) > 0.95
    if not whole.any():
        return ""
    cosine = 2 * snapshot.shear / np.exp(snapshot.strains[0] + snapshot.strains[2])
    return f"β {90 + np.degrees(np.arcsin(min(np.median(np.abs(cosine[whole])), 1))):.1f}°"


def _phases(snapshot: Snapshot) -> np.ndarray:
    m = snapshot.m
    variant = snapshot.variant if snapshot.variant is not None and _is_twinned(snapshot) else m
    shares = np.dstack([1 - m, (m + variant) / 2, (m - variant) / 2])
    return shares @ np.array([_PARENT, _ACUTE, _OBTUSE])


def _shades(field: np.ndarray, scale: list[str]) -> np.ndarray:
    """Colours for values from 0 to 1."""
    stops, channels = np.linspace(0, 1, len(scale)), np.array([hex_to_rgb(c) for c in scale]).T
    return np.dstack([np.interp(field, stops, channel) for channel in channels])


def _picture(colours: np.ndarray, caption: str = "") -> Picture:
    """Fields are indexed (x, z), and are drawn with z upwards."""
    return Picture(np.rot90(colours).clip(0, 255).astype(np.uint8), caption)
