"""Serving a toolbox over the Model Context Protocol, and recording the tools of another server."""
