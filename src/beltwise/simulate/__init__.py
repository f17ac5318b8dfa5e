"""An invented port with its truth kept apart. Shares no code with the analysis."""
