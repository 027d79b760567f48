"""The stretch cycle as a py-pde user would write it: four fields, compiled explicit steps."""

import numpy as np
import pde

from martensia.physics.apfc import Branch
from martensia.physics.apfc.driver import temperature_range
from martensia.physics.apfc.observers import transformation_temperatures
from martensia.physics.apfc.stretch_equation import StretchEquation

TIME_STEP = 0.05  # Its five-point Euler step is stable up to about 0.052 at the defaults.


def run_cycle(theta, settings, disorder, on_compiled):
    """The transformation temperatures. `on_compiled` is called after the first few steps."""
    equation = StretchEquation(theta, settings, disorder)
    cold, hot = temperature_range(theta, settings)
    turn = (hot - cold) / settings.cooling_rate
    grid = pde.UnitGrid(settings.shape, periodic=True)

    temperature = f"{cold} + {settings.cooling_rate} * abs(t - {turn})"
    well = f"{2 * settings.barrier} * (1 - 2 * m)"
    tilt = f"{6 * equation.slope} * ({temperature} - local_T0)"
    rates = {"m": f"{settings.gradient_energy} * laplace(m) - m * (1 - m) * ({well} + {tilt})"}
    for name, eigenstrain in zip(("e1", "e2", "e3"), equation.eigenstrains, strict=True):
        stress = f"{equation.stiffness} * ({name} - ({eigenstrain}) * m)"
        rates["m"] += f" + ({eigenstrain}) * {stress}"
        rates[name] = f"{settings.strain_gradient_energy} * laplace({name}) - {stress}"
    kick = settings.noise * np.sqrt(TIME_STEP)

    # py-pde's own noise draws numbers for all four fields, which would slow it down unfairly.
    def kick_and_clip(state, t):
        m = state[0] + kick * np.random.standard_normal(state[0].shape)  # noqa: NPY002
        state[0] = np.minimum(np.maximum(m, 0.0), 1.0)
        return state

    model = pde.PDE(
        rates,
        consts={"local_T0": pde.ScalarField(grid, theta.T0 + disorder)},
        post_step_hook=kick_and_clip,
    )

    samples = []

    def record(fields, t):
        samples.append((cold + settings.cooling_rate * abs(t - turn), fields[0].data.mean()))
        if len(samples) == 2:
            on_compiled()

    model.solve(
        pde.FieldCollection([pde.ScalarField(grid, label=name) for name in rates]),
        t_range=2 * turn,
        dt=TIME_STEP,
        adaptive=False,
        backend="numba",
        tracker=pde.CallbackTracker(record, settings.sample_interval / settings.cooling_rate),
    )
    found = {}
    for half in np.array_split(np.array(samples), 2):
        branch = Branch(temperature=half[:, 0], fraction=half[:, 1], snapshots=())
        found |= transformation_temperatures(branch, settings.onset_fraction)
    return found
