"""Importers that run their makers' libraries, in a child process of Irradia.

The build zips this folder into the library. src/formats/importer starts it at `start.main`, which
finds a Python that has the format's library, and hands the requests to its importer.
"""
