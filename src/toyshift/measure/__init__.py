"""Measures of a feature space: arrays in, records out."""
