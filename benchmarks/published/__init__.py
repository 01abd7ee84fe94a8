"""The experiments of the published IRSeg method, which the `methods` suite runs."""
