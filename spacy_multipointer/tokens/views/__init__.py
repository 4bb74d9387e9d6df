"""What users read: the values of the extensions, and patterns over them."""
