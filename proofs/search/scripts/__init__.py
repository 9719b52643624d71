"""Writing a witness as a script that needs only `exactrl`."""
