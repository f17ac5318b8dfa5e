"""The `[idlers]` table of site.toml."""

from pydantic import Field, PositiveFloat

from beltwise_ml.settings import Section


class IdlerSettings(Section):
    """Naming idler faults from labelled recordings."""

    missed_fault_cost: float = Field(
        2.0, ge=1, le=100, description="How many other mistakes one missed fault counts as."
    )
    undersample: float = Field(
        0.75,
        gt=0,
        le=1,
        description="The share of the balanced windows that the paper's SVM keeps.",
    )
    test_share: float = Field(
        0.25, ge=0.05, le=0.5, description="The share of windows that the shuffled split tests."
    )
    selected_bands: int = Field(
        7, ge=1, le=16, description="How many bands the tree and ANOVA each select."
    )
    tree_depth: int = Field(4, ge=1, le=6, description="The depth of the tree that ranks bands.")
    svm_c_values: tuple[PositiveFloat, ...] = Field(
        (1.0, 3.0, 10.0, 30.0, 100.0, 200.0),
        min_length=1,
        description="The values of the SVM's C that are searched.",
    )
    max_training_windows: int = Field(
        3000,
        ge=100,
        le=20_000,
        description="More labels than this are sampled evenly across classes and specimens.",
    )
    unknown_margin: float = Field(
        1.0,
        gt=0,
        description="Above 1, a recording must be less like the labelled ones to be unknown.",
    )
    inspection_label_days: int = Field(
        3,
        ge=0,
        le=90,
        description="An inspection's finding labels this many days of recordings before it.",
    )
    seed: int = Field(0, ge=0, lt=2**32, description="Seeds the sampling and the splits.")
