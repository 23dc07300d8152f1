"""Simulated data whose true answers are known."""

from grid.demo.install import FURNACE_NAME, LOADS_NAME, MILL_NAME, install_demo, remove_demo

__all__ = ["FURNACE_NAME", "LOADS_NAME", "MILL_NAME", "install_demo", "remove_demo"]
