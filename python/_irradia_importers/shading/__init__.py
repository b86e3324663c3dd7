"""Turns a graph of MaterialX's or USD's shading nodes into a material and its textures."""
