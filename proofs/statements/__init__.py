"""The statements that users write. Each is checked by the provers and by the search."""
