"""Schedules and answers requests. It knows no socket and no format: see `contracts`."""
