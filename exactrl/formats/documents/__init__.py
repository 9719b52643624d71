"""The library's own files, in TOML and JSON."""
