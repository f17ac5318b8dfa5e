"""The base of every group of settings."""

from pydantic import BaseModel, ConfigDict


class Section(BaseModel):
    """A table of site.toml. An unknown key is an error, so a typo cannot pass as a default."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)
