import pytest

from martensia.sheets.reading import read_sheet


@pytest.fixture
def read(tmp_path):
    def from_content(content, **options):
        path = tmp_path / "sheet.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_sheet(path, **options)

    return from_content
