# cython: boundscheck=False, wraparound=False, cdivision=True
"""What `portable` defines, in blocks of rows that stay in the processor's cache."""

cimport cython
from cpython.mem cimport PyMem_Calloc, PyMem_Free, PyMem_Malloc
from libc.math cimport INFINITY, log
from libc.stdint cimport int8_t, int32_t, int64_t, uint8_t
from libc.string cimport memcpy, memset

import numpy as np

cdef extern from "instructions.h" nogil:
    ctypedef Py_ssize_t Size
    enum: PANEL, BLOCK_ROWS, TILE_ROWS, TARGETS, MIXED, PARTS

    ctypedef struct Weights:
        const int8_t *panels
        const int32_t *offsets
        const float *scales
        const float *biases
        Size n_inputs, n_quads, n_outputs

    ctypedef struct Peak:
        float value, total
        int32_t place

    ctypedef struct Loops:
        const char *name
        int zero_point
        float quantize(const float *, Size, uint8_t *) nogil
        void mix(const float *, Size, float *) nogil
        void multiply(const Weights *, const uint8_t *, const float *, Size, float *) nogil
        void elu(float *, Size) nogil
        void pair(const float *, const float *, Size, float *) nogil
        void step(const float *, const float *, Size, float *, float *) nogil
        void pool(const float *, Size, Size, const int64_t *, Size, float *, float *) nogil
        void transpose(const float *, Size, Size, Size, float *) nogil
        void add_distances(const float *, Size, const float *, Size, Size, float *) nogil
        void compare(const float **, const float *, Size, float *) nogil
        void gelu(float *, Size) nogil
        void normalize(float *, const float *, const float *, const float *, Size, float) nogil
        void attend(const float *, Size, Size, Size, float *, float *) nogil
        Peak peak(const float *, Size) nogil

    const Loops *find_loops(int number)
    void prefetch(const void *, Size)

cdef const Loops *loops = find_loops(0)
if loops == NULL:
    raise ImportError("this processor has none of the instruction sets that were compiled")


def instruction_set():
    """Return the name of the instructions in use."""
    return loops.name.decode()


def use_instructions(int number):
    """Switch to the processor's fastest set (0) or a later one. Give its name, if there is one."""
    global loops
    if find_loops(number) != NULL:
        loops = find_loops(number)
        return instruction_set()


cdef inline void _check(bint fits):
    if not fits:
        raise ValueError("the arrays do not fit each other")


cdef _check_rows(const float[:, :] rows, Py_ssize_t width):
    _check(rows.shape[1] == width)
    _check(rows.strides[1] == sizeof(float) or width == 1 or not rows.shape[0])


cdef _check_sentences(const int64_t[:] firsts, const int64_t[:] lengths, Py_ssize_t n_rows):
    cdef Py_ssize_t i
    _check(firsts.shape[0] == lengths.shape[0])
    for i in range(firsts.shape[0]):
        _check(0 <= firsts[i] < firsts[i] + lengths[i] <= n_rows)
        _check(i == 0 or lengths[i] <= lengths[i - 1])


@cython.final
cdef class _Work:
    """Floats for the time of one call, which are far quicker to get than an array."""

    cdef float *floats

    def __cinit__(self, Py_ssize_t size):
        self.floats = <float *>PyMem_Calloc(size, sizeof(float))
        if self.floats == NULL:
            raise MemoryError

    def __dealloc__(self):
        PyMem_Free(self.floats)


include "linear.pxi"
include "encoders.pxi"
include "scores.pxi"
include "transformer.pxi"
