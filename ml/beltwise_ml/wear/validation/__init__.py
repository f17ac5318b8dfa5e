"""The evaluation framework of Webb et al. 2020, section 5, for any table and any regressor."""
