"""Modelling tables of simulated ports, made without the warehouse so that many can be had."""

import numpy as np
import pandas as pd

from beltwise.settings.wear_rates import WearRateSettings
from beltwise.simulate.port import Port, PortSpec, simulate_port
from beltwise.simulate.wear_laws import WEAR_LAWS

BELT = ["conveyor_id", "install_date"]
RULES = WearRateSettings()


def modelling_table(seed: int, wear_law: str = "abrasion", n_conveyors: int = 95) -> pd.DataFrame:
    """Each belt's design and steepest measured wear rate, as in `wear_model_table`.

    `law_mm_per_mt` is the rate that the wear law itself gives that design.
    """
    port = simulate_port(PortSpec(seed=seed, wear_law=wear_law, n_conveyors=n_conveyors))
    conveyors = port.conveyors.assign(
        duty_group=port.conveyors["duty"].replace(RULES.duty_groups),
        load_frequency_hz=port.conveyors["belt_speed_m_s"] / port.conveyors["belt_length_m"],
        percent_fines=port.conveyors["conveyor_id"].map(_percent_fines(port)),
    )
    design = conveyors.assign(fines_share=conveyors["percent_fines"] / 100)
    conveyors["law_mm_per_mt"] = WEAR_LAWS[wear_law](design)
    return _steepest_rates(port).merge(conveyors, on="conveyor_id")


def _percent_fines(port: Port) -> pd.Series:
    moved = port.movements.assign(
        fines=lambda m: m["tonnes"] * (m["product"].str.lower() == "fines")
    )
    routes = moved.groupby("equipment_ids", observed=True)[["tonnes", "fines"]].sum().reset_index()
    routes["id"] = routes["equipment_ids"].str.findall(r"[\w-]+")
    totals = routes.explode("id").groupby("id")[["tonnes", "fines"]].sum()
    first_id = port.conveyors.set_index("conveyor_id")["equipment_ids"].str.extract(r"([\w-]+)")[0]
    return first_id.map(100 * totals["fines"] / totals["tonnes"])


def _steepest_rates(port: Port) -> pd.DataFrame:
    readings = port.readings.merge(port.conveyors[["conveyor_id", "belt_width_mm"]])
    from_edge = np.minimum(
        readings["position_mm"], readings["belt_width_mm"] - readings["position_mm"]
    )
    past = readings["test_date"] <= pd.Timestamp(port.spec.end_date)
    readings = readings[past & (from_edge > RULES.edge_margin_mm) & ~readings["is_bound"]]
    carried = port.true_tonnes.cumsum()
    day = carried.index.get_indexer(readings["test_date"])
    mt = carried.to_numpy()[day, carried.columns.get_indexer(readings["conveyor_id"])] / 1e6
    points = readings.assign(x=mt, y=readings["thickness_mm"]).set_index([*BELT, "position_mm"])
    line = points.groupby(points.index.names)
    x, y = (points[axis] - line[axis].transform("mean") for axis in "xy")
    sums = pd.DataFrame({"xx": x * x, "xy": x * y, "yy": y * y}).groupby(points.index.names).sum()
    residual = (sums["yy"] - sums["xy"] ** 2 / sums["xx"]).clip(lower=0) / (line.size() - 2)
    fits = pd.DataFrame(
        {"rate_mm_per_mt": -sums["xy"] / sums["xx"], "std_err": np.sqrt(residual / sums["xx"])}
    )
    fits = fits[(line["test_date"].nunique() >= RULES.min_test_dates) & (sums["xx"] > 0)]
    return fits.loc[fits.groupby(BELT)["rate_mm_per_mt"].idxmax()].reset_index()
