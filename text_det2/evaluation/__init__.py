"""Scoring inside Detectron2's evaluation loop."""
