"""Conveyor reliability: which belt to change when, and which idlers to walk to."""
