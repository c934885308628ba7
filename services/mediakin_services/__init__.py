"""The services of the pipeline, one folder each, and the programs that run them."""
