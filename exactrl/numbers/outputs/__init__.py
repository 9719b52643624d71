"""Numbers on their way out: as results, in tables and enclosures, and as text."""
