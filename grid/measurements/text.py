"""Bytes to text."""

from charset_normalizer import from_bytes

from grid.errors import GridLensError

# Unrestricted, the detector reads an accented header above many numeric rows as something exotic.
# A tie goes to the first name in the alphabet, and has to go to cp1252. So Cyrillic is read as
# kz1048, which has the Russian letters of cp1251, and cp1250 has to be asked for.
USUAL_ENCODINGS = ("ascii", "utf_8", "utf_16", "cp1252", "kz1048", "gb2312")


def decode(content: bytes, filename: str, encoding: str | None = None) -> tuple[str, str]:
    """The text, and the name of the encoding that it was read in.

    >>> decode("Zähler;Höchstlast".encode(), "meter.csv")
    ('Zähler;Höchstlast', 'utf_8')
    """
    match = from_bytes(
        content,
        cp_isolation=[encoding] if encoding else list(USUAL_ENCODINGS),
        threshold=float("inf") if encoding else 0.5,
    ).best()
    if match is None:
        raise GridLensError(
            f"{filename} is not text in {encoding or 'a usual encoding'}. Save it as UTF-8, "
            "or name its encoding with --encoding."
        )
    return str(match), match.encoding
