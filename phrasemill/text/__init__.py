"""Turns raw text into clean blocks, tokens and word classes, in each language that we read."""
