"""The arithmetic of the fast path: 8-bit layers, a character CNN, and scores for pairs.

`portable` defines it in NumPy. `native` gives the very same numbers with a processor's vector
instructions, and cannot be imported if it was not compiled or if the processor lacks them.
"""

from typing import TYPE_CHECKING

from .portable import MIXED, mix

if TYPE_CHECKING:
    from .portable import Matrix, multiply_each, pool_windows, quantize_mixed, run_lstm, score_pairs
else:
    try:
        from .native import (
            Matrix,
            multiply_each,
            pool_windows,
            quantize_mixed,
            run_lstm,
            score_pairs,
        )
    except ImportError:
        from .portable import (
            Matrix,
            multiply_each,
            pool_windows,
            quantize_mixed,
            run_lstm,
            score_pairs,
        )
