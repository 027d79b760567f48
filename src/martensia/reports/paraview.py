"""A cycle's fields as VTK image files, and the time series that ParaView opens."""

import base64
import zlib
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np

from martensia.files import write_text
from martensia.physics.apfc import CycleResult, CycleSettings, Snapshot


def export_fields(cycle: CycleResult, settings: CycleSettings, folder: Path) -> Path:
    """Write a .vti file for each snapshot, and return the .pvd file that lists them in time."""
    snapshots = cycle.cooling.snapshots + cycle.heating.snapshots[1:]  # they share the cold end
    kelvin = np.array([each.temperature for each in snapshots])
    times = np.abs(np.diff(kelvin, prepend=kelvin[0])).cumsum() / settings.cooling_rate
    series = Element("VTKFile", type="Collection", version="1.0")
    collection = SubElement(series, "Collection")
    for index, (snapshot, time) in enumerate(zip(snapshots, times, strict=True)):
        name = f"cycle_{index:04}.vti"
        _write(folder / name, _image(snapshot, settings.cell_size))
        SubElement(collection, "DataSet", timestep=f"{time:.8g}", file=name)
    _write(path := folder / "cycle.pvd", series)
    return path


def _image(snapshot: Snapshot, cell_size: float) -> Element:
    root = Element("VTKFile", type="ImageData", version="1.0", byte_order="LittleEndian")
    root.set("compressor", "vtkZLibDataCompressor")
    nx, nz = snapshot.m.shape
    extent, spacing = f"0 {nx - 1} 0 0 0 {nz - 1}", " ".join([str(cell_size)] * 3)
    image = SubElement(root, "ImageData", WholeExtent=extent, Origin="0 0 0", Spacing=spacing)
    overall = SubElement(image, "FieldData")
    for name in ("temperature", "fraction"):
        _add_array(overall, name, np.array([getattr(snapshot, name)]))
    points = SubElement(SubElement(image, "Piece", Extent=extent), "PointData", Scalars="m")
    fields = {name: getattr(snapshot, name) for name in ("m", "variant", "shear")}
    fields |= zip(("strain_x", "strain_y", "strain_z"), snapshot.strains, strict=True)
    for name, field in fields.items():
        if field is not None:
            _add_array(points, name, field)
    return root


def _add_array(parent: Element, name: str, values: np.ndarray) -> None:
    array = SubElement(parent, "DataArray", type="Float32", Name=name, format="binary")
    array.set("NumberOfTuples", str(values.size))
    raw = values.astype("<f4").tobytes(order="F")  # in VTK, x varies fastest
    packed = zlib.compress(raw)
    # The number of blocks, the size of each and of the last, and then each compressed size.
    header = np.array([1, len(raw), len(raw), len(packed)], "<u4").tobytes()
    array.text = (base64.b64encode(header) + base64.b64encode(packed)).decode()


def _write(path: Path, root: Element) -> None:
    write_text(path, f'<?xml version="1.0"?>\n{tostring(root, "unicode")}\n')
