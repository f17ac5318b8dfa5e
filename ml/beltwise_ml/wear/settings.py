"""The [wear_model] table of site.toml."""

from pydantic import Field

from beltwise_ml.settings import Section


class WearModelSettings(Section):
    """The wear-rate study: cross-validation, the forests and the champion."""

    folds: int = Field(default=10, ge=2, description="Folds of conveyors in the cross-validation.")
    repeats: int = Field(default=100, ge=1, description="Times that the folds are drawn afresh.")
    trees: int = Field(default=1000, ge=1, description="Trees in each forest.")
    tuning_trees: int = Field(
        default=200, ge=1, description="Trees on which each value is tried when a forest is tuned."
    )
    seed: int = Field(default=0, ge=0, description="The same seed and data give the same results.")
    node_size: int = Field(
        default=5,
        ge=1,
        description="The paper's forest does not split a node of this many rows or fewer.",
    )
    tuning_improvement: float = Field(
        default=0.05,
        ge=0,
        lt=1,
        description="Tuning goes on while out-of-bag error falls by more than this share.",
    )
    permutations: int = Field(
        default=5,
        ge=1,
        description="Shuffles of each predictor in each test fold, for its importance.",
    )
    extra_repeats: int = Field(
        default=10,
        ge=1,
        description="The champion, its candidates and conditional importance use this many of "
        "the repeats.",
    )
    min_conveyors: int = Field(
        default=5, ge=4, description="With wear rates on fewer conveyors, no model is trained."
    )
    anomaly_std_errs: float = Field(
        default=2.0,
        ge=0,
        description="A belt is an anomaly when its rate lies this many standard errors outside "
        "its 80% range.",
    )
    threads: int | None = Field(
        default=None, ge=1, description="Threads to train on. Without it, one for each core."
    )
