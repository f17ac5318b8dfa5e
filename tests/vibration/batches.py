"""Writing small batches, and looking at what the store made of them."""

import io
from datetime import date

import numpy as np
import pandas as pd

from beltwise.simulate.idlers import Batch
from beltwise.steps import ingest
from beltwise.steps.score.alarms import assess
from beltwise.warehouse.store import open_store
from tests.support import write_files

RATE_HZ = 8000
START = pd.Timestamp("2026-03-01 02:00")


def noise(seed, n_samples=2048):
    return np.random.default_rng(seed).normal(0, 0.1, n_samples).astype("f4")


def npy(samples):
    np.save(buffer := io.BytesIO(), samples)
    return buffer.getvalue()


def listing(days, idlers="AB"):
    rows = [
        {
            "file": f"{idler}{day}.npy",
            "idler_id": idler,
            "recorded_at": START + pd.Timedelta(days=day),
            "sample_rate_hz": RATE_HZ,
        }
        for day in days
        for idler in idlers
    ]
    return pd.DataFrame(rows)


def signal_of(file):
    return noise(list(file.encode()))


def drop_folder(site, name, manifest, with_signals=True):
    files = {file: npy(signal_of(file)) for file in manifest["file"]} if with_signals else {}
    write_files(
        site.inbox / "vibration" / name, files | {"manifest.csv": manifest.to_csv(index=False)}
    )


def drop_parquet(site, name, manifest, make=signal_of):
    samples = np.stack([make(file) for file in manifest["file"]])
    Batch(manifest.drop(columns="file"), samples).write(site.inbox / "vibration" / name)


def night(site, as_of=date(2026, 12, 31)):
    ingest.run(site, as_of)
    return assess(site, as_of)


def look(site, sql):
    with open_store(site) as store:
        return store.execute(sql).df()


def features(site):
    return look(site, "select * exclude (file, batch, line) from idler_features order by all")
