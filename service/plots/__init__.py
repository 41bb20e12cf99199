"""Plots of a version. Web workers gather what a plot shows; `drawing`, in a process of its own, draws it."""
