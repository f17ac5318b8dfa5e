"""The random forest: its estimators, and the Numba core under them."""
