"""The fast path: the networks anew, for parsing on a CPU in 8-bit integers.

Each is made from the saved arrays of its namesake in `ml.torch`, and none imports torch.
"""
