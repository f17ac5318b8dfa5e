"""The store's copy of each model in use, so that a night's scoring does not need MLflow."""

import hashlib
import io
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

import pandas as pd

from beltwise.warehouse.store import Connection

# A model saved under other versions of these may load wrongly, so it is trained again.
_LIBRARIES = ("beltwise", "scikit-learn", "numpy", "skops")
_TRUSTED_PREFIXES = ("beltwise_ml.", "sklearn.", "numpy.", "scipy.")


@dataclass(frozen=True)
class StoredModel:
    fingerprint: str
    version: str
    saved: bytes

    @property
    def model(self) -> Any:
        """Rebuild the estimator. Ask only once the fingerprint has matched."""
        import skops.io

        named = skops.io.get_untrusted_types(data=self.saved)
        trusted = [name for name in named if name.startswith(_TRUSTED_PREFIXES)]
        return skops.io.load(io.BytesIO(self.saved), trusted=trusted)


def fingerprint(*parts: object) -> str:
    """A digest of what a model is trained on: frames by content, the rest by `repr`."""
    digest = hashlib.sha256()
    for part in (*parts, *map(version, _LIBRARIES)):
        text = part.to_csv(index=False) if isinstance(part, pd.DataFrame) else repr(part)
        digest.update(text.encode() + b"\0")
    return digest.hexdigest()


def save_model(store: Connection, name: str, fingerprint: str, version: str, model: Any) -> None:
    import skops.io

    store.execute(
        "insert or replace into private.models values (?, ?, ?, ?)",
        [name, fingerprint, version, skops.io.dumps(model)],
    )


def load_model(store: Connection, name: str) -> StoredModel | None:
    rows = store.execute(
        "select fingerprint, version, saved from private.models where name = ?", [name]
    ).fetchall()
    return StoredModel(*rows[0]) if rows else None


def delete_model(store: Connection, name: str) -> None:
    store.execute("delete from private.models where name = ?", [name])
