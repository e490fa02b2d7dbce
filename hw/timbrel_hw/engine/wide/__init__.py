"""The engine of the fast profile: the units of the small one, in slices that work in step."""
