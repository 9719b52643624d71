"""Looking for the steps of a claim's proof."""
