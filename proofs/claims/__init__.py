"""The vocabulary of claims: domains, relations and verdicts."""
