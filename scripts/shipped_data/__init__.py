"""Builds everything under phrasemill/data."""
