"""Quick look-ups into many series, at offsets from many origins."""

from dataclasses import dataclass, replace

import numpy as np

Index = np.ndarray | int


@dataclass(frozen=True)
class _Tracks:
    """Arrays [..., lane, row]. Running sums make any span's mean one subtraction."""

    values: np.ndarray
    sums: np.ndarray
    move_sums: np.ndarray

    @classmethod
    def of(cls, values: np.ndarray, before: np.ndarray) -> "_Tracks":
        values = np.ascontiguousarray(values, dtype=np.float32)
        moves = np.abs(np.diff(values, prepend=before))
        return cls(values, np.cumsum(values, -1, dtype=float), np.cumsum(moves, -1, dtype=float))


@dataclass(frozen=True)
class Lanes:
    """Series laid end to end, so that any stretch of any of them is one contiguous copy.

    A recursive forecast gives each origin a future of its own, which hides what was measured.
    """

    _measured: _Tracks
    _padding: int
    _forecast_origins: np.ndarray | None = None
    _forecast: _Tracks | None = None

    @classmethod
    def of(cls, values: np.ndarray, padding: int) -> "Lanes":
        """`values` is [lane, row]. Up to `padding` rows before the first repeat it."""
        padded = np.pad(values, ((0, 0), (padding, 0)), mode="edge")
        return cls(_Tracks.of(padded, padded[:, :1]), padding)

    def continued(self, origins: np.ndarray, forecasts: np.ndarray) -> "Lanes":
        """`forecasts` is [origin, lane, step]."""
        last, sums, move_sums = (
            track[:, origins + self._padding].T[..., None]
            for track in vars(self._measured).values()
        )
        own = _Tracks.of(forecasts, last)
        forecast = _Tracks(own.values, own.sums + sums, own.move_sums + move_sums)
        return replace(self, _forecast_origins=origins, _forecast=forecast)

    @property
    def forecast_steps(self) -> int:
        return 0 if self._forecast is None else self._forecast.values.shape[-1]

    def at(
        self, lane: Index, origins: np.ndarray, offset: Index, track: str = "values"
    ) -> np.ndarray:
        step = offset + self.forecast_steps - 1
        is_single = isinstance(step, int)
        if self._forecast_origins is None or (is_single and step < 0):
            return getattr(self._measured, track)[lane, origins + (offset + self._padding)]
        owner = self._forecast_origins.searchsorted(origins - self.forecast_steps)
        forecast = getattr(self._forecast, track)
        if is_single:
            return forecast[owner, lane, step]
        measured = getattr(self._measured, track)[lane, origins + offset + self._padding]
        return np.where(step >= 0, forecast[owner, lane, np.maximum(step, 0)], measured)

    def stretch(self, lane: Index, origins: np.ndarray, offset: Index, length: int) -> np.ndarray:
        """[..., origin, step]: `length` rows, the first of them `offset` rows after each origin."""
        if self.forecast_steps and np.asarray(offset).max() + length + self.forecast_steps > 1:
            offsets = np.asarray(offset)[..., None] + np.arange(length)
            return self.at(np.asarray(lane)[..., None], origins[:, None], offsets)
        values = self._measured.values
        start = lane * values.shape[1] + self._padding + origins + offset
        # A sliding window view, without the checks that take most of a recursive step's time.
        shape, strides = (values.size - length + 1, length), (values.itemsize,) * 2
        return np.ndarray(shape, values.dtype, values, strides=strides)[start]

    def mean(self, lane: Index, origins: np.ndarray, span: int) -> np.ndarray:
        return (self.at(lane, origins, 0, "sums") - self.at(lane, origins, -span, "sums")) / span

    def mean_move(self, lane: Index, origins: np.ndarray, span: int) -> np.ndarray:
        """The mean size of the last `span` steps."""
        now, then = (self.at(lane, origins, offset, "move_sums") for offset in (0, -span))
        return np.maximum(now - then, 0) / span
