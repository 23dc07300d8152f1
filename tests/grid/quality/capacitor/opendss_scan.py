"""The resonance of a circuit by OpenDSS's frequency scan."""

from tempfile import TemporaryDirectory

import numpy as np

from grid.quality.capacitor.circuit import REACTOR_X_OVER_R, RESISTIVE_SHARE, SUPPLY_X_OVER_R

_KV = 6.0


def scanned_impedance_ohm(circuit, orders):
    """One ampere of positive sequence is injected into the 6 kV busbar at each order."""
    import opendssdirect as dss

    # OpenDSS saves voltages to a file when it enters harmonics mode.
    with TemporaryDirectory() as folder:
        dss.Basic.AllowChangeDir(False)
        dss.Basic.DataPath(folder)
        return _scan(dss, circuit, orders)


def _scan(dss, circuit, orders):
    capacitor_mvar = circuit.bank_mvar * (1 - circuit.detuning)
    reactor_ohm = circuit.detuning * _KV**2 / capacitor_mvar
    supply = f"MVAsc3={circuit.short_circuit_mva} MVAsc1={circuit.short_circuit_mva}"
    damping_ohm = _KV**2 / (RESISTIVE_SHARE * circuit.load_mw)
    dss.Text.Commands(
        f"""
        clear
        set DefaultBaseFrequency=50
        new circuit.site bus1=bus basekv={_KV} {supply} x1r1={SUPPLY_X_OVER_R}
        new spectrum.scan numharm={len(orders)} harmonic={_listed(orders)}
        ~ %mag={_listed(orders * 0 + 100)} angle={_listed(orders * 0)}
        new reactor.load bus1=bus phases=3 R={damping_ohm} X=0
        new capacitor.bank bus1=bus phases=3 kv={_KV} kvar={1000 * capacitor_mvar}
        ~ XL={reactor_ohm} R={reactor_ohm / REACTOR_X_OVER_R}
        new isource.scan bus1=bus amps=1 scantype=positive spectrum=scan
        solve
        set mode=harmonics
        """
    )
    magnitudes = []
    for order in orders:
        dss.Text.Commands(f"set harmonics=({order})\nsolve")
        dss.Circuit.SetActiveBus("bus")
        magnitudes.append(dss.Bus.VMagAngle()[0])
    return np.array(magnitudes)


def scanned_resonance_order(circuit):
    """The first peak, which for a detuned bank lies below its tuning."""
    orders = np.round(np.geomspace(2, 16, 700), 4)
    impedance = scanned_impedance_ohm(circuit, orders)
    return float(orders[np.argmax(np.diff(impedance) < 0)])


def _listed(values):
    return f"({' '.join(map(str, values))})"
