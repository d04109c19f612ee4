# Building.
