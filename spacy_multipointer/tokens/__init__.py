"""Trees on a Doc: their storage, the views of them and the extensions."""
