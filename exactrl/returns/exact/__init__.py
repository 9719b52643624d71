"""Exact answers about a return: moments, the support, closed forms and thresholds that close."""
