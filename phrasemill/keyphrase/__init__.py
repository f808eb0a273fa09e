"""Ranks a text's keyphrases or concepts, and trains the models that do so."""
