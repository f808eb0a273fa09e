"""`--vocabulary`: ranks a thesaurus's concepts in place of free phrases."""
