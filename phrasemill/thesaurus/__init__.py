"""Reads thesauri, and finds their labels in text."""
