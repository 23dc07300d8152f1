"""How much GridLens takes in at once."""

from grid.errors import GridLensError

FILE_BYTES = 10**9
UNPACKED_BYTES = 4 * 10**9
COLUMNS = 5000
TOO_LARGE = (
    "is larger than the limit of 1 GB a file. Compress it with gzip or zip, "
    "or split it and import the parts."
)


def check_file_size(size_bytes: int, filename: str) -> None:
    if size_bytes > FILE_BYTES:
        raise GridLensError(f"{filename} {TOO_LARGE}")


def check_unpacked_size(size_bytes: int, filename: str) -> None:
    if size_bytes > UNPACKED_BYTES:
        raise GridLensError(
            f"{filename} unpacks to more than the limit of 4 GB. Split it and import the parts."
        )


def check_column_count(count: int, filename: str) -> None:
    if count > COLUMNS:
        raise GridLensError(
            f"{filename} has {count:,} columns, and the limit is {COLUMNS:,}. "
            "Export only the columns that you need."
        )
