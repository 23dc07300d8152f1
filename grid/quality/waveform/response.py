"""Correction for the frequency response of the instrument transformers."""

import io
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from grid.errors import GridLensError
from grid.measurements.text import decode
from grid.quality.settings import Response, Wave
from grid.quality.spectrum.spectra import Correction
from grid.quality.waveform.channels import Channel

TABLE_FORMAT = (
    "a CSV with the columns frequency_hz, gain and phase_deg: the transformer's output over an "
    "ideal one's, with a leading output positive"
)


def read_response(content: bytes, filename: str) -> Response:
    """
    >>> read_response(b"frequency_hz;gain;phase_deg\\n250;0,98;-1\\n50;1;0", "vt.csv").gain
    (1.0, 0.98)
    """
    text = decode(content, filename)[0]
    marks = {"sep": ";", "decimal": ","} if ";" in text and "," in text else {"sep": "[,;\t]"}
    try:
        table = pd.read_csv(io.StringIO(text), engine="python", **marks)
        table.columns = table.columns.str.strip().str.lower()
        table = table[list(Response.model_fields)].astype(float).sort_values("frequency_hz")
        response = Response(**table.to_dict("list"))
    except (ValueError, KeyError) as error:
        raise GridLensError(
            f"{filename} is not a response table with a number in every cell and gains above "
            f"zero. Upload {TABLE_FORMAT}."
        ) from error
    if not 0.5 < np.median(response.gain or 0) < 2 or table["frequency_hz"].duplicated().any():
        raise GridLensError(
            f"{filename} needs one row for each frequency, with gains near 1: a ratio, not dB or %."
        )
    return response


def correction(channels: Sequence[Channel], responses: Mapping[Wave, Response]) -> Correction:
    """Straight lines join a table's rows, and its first and last rows hold beyond it."""

    def factors(frequency_hz: np.ndarray) -> np.ndarray:
        inverse = np.ones((len(channels), len(frequency_hz)), complex)
        for wave, response in responses.items():
            gain = np.interp(frequency_hz, response.frequency_hz, response.gain)
            phase_deg = np.interp(frequency_hz, response.frequency_hz, response.phase_deg)
            rows = [channel.wave == wave for channel in channels]
            inverse[rows] = np.exp(-1j * np.radians(phase_deg)) / gain
        return inverse

    return factors
