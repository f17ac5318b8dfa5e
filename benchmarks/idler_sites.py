"""Setting up and running a site that has only idlers."""

from datetime import date

import pandas as pd

from beltwise.site import Site
from benchmarks.process import BELTWISE, Timing, time_process


def write_register(site: Site, idlers: pd.DataFrame) -> None:
    (site.inbox / "idlers").mkdir(parents=True)
    idlers.to_csv(site.inbox / "idlers" / "idlers.csv", index=False)


def run_scoring(site: Site, as_of: date) -> Timing:
    return time_process(BELTWISE, "run", site.root, "--only", "ingest,score", "--as-of", as_of)
