import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grid.measurements.columns import Quantity
from grid.measurements.meaning import describe_columns, name_without_unit


def meanings(*headers, units=None):
    """Each column as its facts, such as "harmonic_v % L1 5"."""
    columns = describe_columns(pd.DataFrame(2.5, index=[0], columns=list(headers)), units)
    facts = (column.model_dump(exclude_defaults=True, exclude={"name"}) for column in columns)
    return [" ".join(map(str, each.values())) for each in facts]


@pytest.mark.parametrize(
    ("header", "meaning"),
    [
        ("'H5_UL1_[%]'", "harmonic_v % L1 5"),
        ("Har13_Ib", "harmonic_i L2 13"),
        ("U1h5", "harmonic_v L1 5"),
        ("Voltage Harmonics7 CN Avg", "harmonic_v L3 7"),
        ("Psum_kW", "p kW"),
        ("Active Power Total Avg", "p"),
        ("ActivePowerL1", "p L1"),
        ("Blindleistung in kVAr", "q kvar"),
        ("MVAr Inst", "q Mvar"),
        ("p_mw", "p MW"),
        ("D_kvar", "d kvar"),
        ("U12_min_[V]", "v V L12 min"),
        ("I_Neutral_max_[A]", "i A N max"),
        ("Voltage L1-N (V)", "v V L1"),
        ("Volts A-B", "v V L12"),
        ("Voltage (A)", "v L1"),
        ("Current (A)", "i A"),
        ("Phase B Current", "i L2"),
        ("Feeder B Current", "i"),
        ("F1-IC", "i L3"),
        ("A相电流", "i L1"),
        ("THD_V_pct", "thd_v %"),
        ("THD_VA", "thd_v L1"),
        ("THD12_[%]", "thd_v % L12"),
        ("Bay 2\nTHD de intensidad A alta\n(%)", "thd_i % L1 max"),
        ("Plt_U23", "plt L23"),
        ("Cos Phi Total Avg", "dpf"),
        ("Lagging_Current_Power_Factor", "pf lagging"),
        ("Leading_Current_Reactive_Power_kVarh", "energy_q kvarh leading"),
        ("Unbalance_-_Current_(_Neg./Pos.)_[%]", "unbalance_i %"),
        ("Load 15 min [MW]", "p MW"),
        ("Trafo 20 kV Load", "p"),
        ("Price EUR/MWh", "EUR/MWh"),
    ],
)
def test_a_header_is_understood(header, meaning):
    assert meanings(header) == [meaning]


@pytest.mark.parametrize(
    "header", ["VAL01", "PTID", "SA", "VIC", "Feeder A", "Area S", "Ang_Vb", "OTHD_Va", "tan(phi)"]
)
def test_a_name_is_not_taken_for_a_quantity(header):
    assert meanings(header) == [""]


@pytest.mark.parametrize("place", ["HAL", "MHK_VL", "NORTH", "PA", "Q", "H2", "Load I2", "A"])
def test_a_place_is_only_a_load(place):
    assert meanings(f"{place}_MW") == ["p MW"]
    assert name_without_unit(f"{place}_MW") == place


def test_neighbours_settle_what_a_header_leaves_open():
    assert meanings("I_A", "U_V") == ["i A", "v V"]
    assert meanings("I_A", "I_B") == ["i L1", "i L2"]
    assert meanings("P1", "P2", "P3") == ["p L1", "p L2", "p L3"]
    assert meanings(*(f"P{n}_MW" for n in range(1, 7))) == ["p MW"] * 6
    assert meanings("THDL1", "H5_UL1")[0] == "thd_v L1"
    assert meanings("THD", "U", "I")[0] == ""
    assert meanings("P_[W]", "P_[W]_abs") == ["p W", "W"]


def test_a_units_row_gives_the_unit():
    assert meanings("Active Losses", "Air", units={"Active Losses": "KWH", "Air": "hPa"}) == [
        "energy_p kWh",
        "hPa",
    ]


def test_values_tell_registers_states_and_flags():
    used = np.random.default_rng(0).uniform(1, 9, 96)
    table = pd.DataFrame(
        {
            "used_kWh": used,
            "import_kWh": np.r_[used[:60].cumsum(), used[60:].cumsum()],
            "export_kWh": 0.6,
            "K1": np.arange(96) // 24 % 2,
            "Bank": ["ON", "off"] * 48,
            "Flagging": ["X"] + [None] * 95,
            "PF": [0.0, 1.0] * 48,
        }
    )
    columns = describe_columns(table)
    assert [column.is_register for column in columns[:3]] == [False, True, True]
    assert [column.quantity for column in columns[3:]] == [
        Quantity.STATE,
        Quantity.STATE,
        Quantity.FLAG,
        Quantity.POWER_FACTOR,
    ]


@settings(max_examples=150)
@given(st.text("PQUIVAWkMh123LN _-[]()%/", max_size=10) | st.text(max_size=10))
def test_any_header_is_described(header):
    assert describe_columns(pd.DataFrame({header: [1.0]}))[0].name == header


@pytest.mark.parametrize(
    "expected",
    [
        {"UR": "v L1", "US": "v L2", "UT": "v L3", "I_R": "i L1", "I_Y": "i L2", "I_B": "i L3"},
        {"Vry": "v L12", "Vyb": "v L23", "Vbr": "v L31", "Iu": "i L1", "Iv": "i L2", "Iw": "i L3"},
        {"V1 THD": "thd_v L1", "A1 THD": "thd_i L1", "A2h5": "harmonic_i L2 5"},
        {"A1 Load": "p", "A2 Load": "p", "Feeder R": "", "Feeder S": "", "Feeder T": ""},
        {"THD V L1N Avg": "thd_v L1", "THD A L1 Avg": "thd_i L1", "Unbalance Vn": "unbalance_v"},
        {"AveUthd1": "thd_v L1", "MinUrms2": "v L2 min", "AveIharm3(7)": "harmonic_i L3 7"},
        {"Harmonische Spannung 5 L1": "harmonic_v L1 5", "Blindleistung L1..L3": "q"},
        {"C1 in V": "v V", "C2 in A": "i A", "Iabc:2": "i L2", "Usage k Wh": "energy_p kWh"},
    ],
)
def test_other_makers_spellings(expected):
    assert meanings(*expected) == list(expected.values())
