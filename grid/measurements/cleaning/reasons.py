"""Why a span of values is reported."""

from enum import IntEnum


class Reason(IntEnum):
    # Sound values are 0 in an array of reasons.
    SPIKE = 1
    DROPOUT = 2
    STUCK = 3
    IDLE = 4
    MISSING = 5
    ANALYSER_FLAG = 6
    LEVEL_SHIFT = 7


# Only these are taken out of the cleaned view.
FAULTS = (Reason.SPIKE, Reason.DROPOUT, Reason.STUCK)
