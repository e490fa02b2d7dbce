"""A quantised model as a short list of vector operations, which every device back end runs."""
