"""IAMB on weighted rows, compiled with numba. It knows nothing of the rest of prescreen."""
