"""Syntactic parsers from other libraries, behind one interface."""
