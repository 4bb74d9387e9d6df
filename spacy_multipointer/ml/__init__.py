"""The networks: thinc wrappers, torch modules, and their 8-bit versions."""
