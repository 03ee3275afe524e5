"""Colours, type and art."""
