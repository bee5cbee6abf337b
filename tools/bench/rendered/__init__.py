"""Tracking on 3D hands placed in centimetres, and on real video."""
