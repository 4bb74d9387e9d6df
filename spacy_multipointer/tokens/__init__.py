"""Trees on a Doc: their storage, the views of them and the extensions."""

from .extensions import register_extensions
from .vocabs import extend_new_vocabs

# A pickled Doc's vocabulary refers to this package, so unpickling one is enough to get here.
register_extensions()
extend_new_vocabs()
