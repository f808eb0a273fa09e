"""The languages that phrasemill reads, and telling them apart."""
