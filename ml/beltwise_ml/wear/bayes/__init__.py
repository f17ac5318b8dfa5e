"""Regression with learnt shrinkage and a random effect for each conveyor."""
