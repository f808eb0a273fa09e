"""MARC 21, in binary and in XML."""
