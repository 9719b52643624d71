"""Systems whose numbers are all rational."""
