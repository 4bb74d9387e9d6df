"""The component `multipointer`, which runs a trained pipeline inside the user's own."""
