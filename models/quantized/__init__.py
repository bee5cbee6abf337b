"""The shipped int8 models, installed as the package `theremin_models`."""
