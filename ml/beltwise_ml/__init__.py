"""Beltwise's models: arrays and frames in, frozen dataclasses out."""
