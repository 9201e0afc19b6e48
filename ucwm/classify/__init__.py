"""Classifiers: rules that give one of many labels, or none."""
