import pytest

from grid.measurements.reading.archives import InputFile
from grid.measurements.reading.files import read_files
from grid.measurements.reading.options import ReadOptions


@pytest.fixture
def read(tmp_path):
    """Reads texts or bytes as files, and returns the measurements."""

    def read_contents(*contents, **options):
        files = []
        for number, content in enumerate(contents, 1):
            path = tmp_path / f"file{number}.csv"
            path.write_bytes(content.encode() if isinstance(content, str) else content)
            files.append(InputFile(path, path.name))
        return read_files(files, ReadOptions(**options)).measurements

    return read_contents
