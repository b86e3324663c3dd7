"""Runs the races. A race needs only feature.py, and stage.py for its scene in Blender."""
