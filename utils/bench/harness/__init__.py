"""Measures Seedpoint beside its peers."""
