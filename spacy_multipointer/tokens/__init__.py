"""Trees on a Doc: their storage, the views of them and the extensions."""

from .chunk_defaults import extend_language_defaults
from .extensions import register_extensions

# A pickled Doc's vocabulary refers to this package, so unpickling one is enough to get here.
register_extensions()
extend_language_defaults()
