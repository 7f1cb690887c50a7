"""Tests the compiler with random programs."""
