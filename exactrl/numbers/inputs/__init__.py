"""Numbers on their way in: from users' values, as probabilities, and in place of symbols."""
