"""The explicit files of model checkers: Storm's DRN, and PRISM's."""
