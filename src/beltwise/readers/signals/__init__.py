"""Vibration signals in every supported format, read into waveforms in g."""
