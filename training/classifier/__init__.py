"""Trains and measures the classifier; README.md is its model card."""
