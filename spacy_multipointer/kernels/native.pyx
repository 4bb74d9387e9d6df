# cython: boundscheck=False, wraparound=False, cdivision=True
"""What `portable` defines, in blocks of rows that stay in the processor's cache."""

cimport cython
from cpython.mem cimport PyMem_Free, PyMem_Malloc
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
        void step(const float *, const float *, Size, float *, float *) nogil
        void pool(const float *, Size, Size, const int64_t *, Size, float *, float *) nogil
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


cdef class Matrix:
    cdef Weights weights
    cdef object arrays

    def __init__(
        self,
        panels,
        const int32_t[::1] offsets,
        const float[::1] scales,
        const float[::1] biases,
        Py_ssize_t n_inputs,
    ):
        cdef Py_ssize_t n_outputs = scales.shape[0], n_quads = (n_inputs + 3) // 4
        _check(panels.shape == ((n_outputs + PANEL - 1) // PANEL, n_quads, PANEL, 4))
        _check(biases.shape[0] == n_outputs and offsets.shape[0] == len(panels) * PANEL)
        flat = panels.reshape(-1)
        if flat.ctypes.data % 64:
            # A load that crosses a cache line takes twice as long.
            memory = np.empty(flat.size + 64, np.int8)
            flat = memory[-memory.ctypes.data % 64 :][: flat.size]
            flat[:] = panels.reshape(-1)
        cdef const int8_t[::1] aligned = flat
        self.arrays = aligned, offsets, scales, biases
        self.weights = Weights(
            &aligned[0], &offsets[0], &scales[0], &biases[0], n_inputs, n_quads, n_outputs
        )

    def multiply(self, rows, elu=False):
        return multiply_each((self,), rows, elu)[0]


def multiply_each(matrices, const float[:, :] rows, bint elu=False):
    cdef Matrix matrix
    cdef list found = []
    for matrix in matrices:
        _check_rows(rows, matrix.weights.n_inputs)
        found.append(np.empty((rows.shape[0], matrix.weights.n_outputs), np.float32))
    cdef _Block block = _Block(matrices[0], rows.shape[0])
    cdef float[:, ::1] outputs
    cdef Py_ssize_t row, start, n
    with nogil:
        for row in range(rows.shape[0]):
            block.put(row, &rows[row, 0])
    for matrix, outputs in zip(matrices, found):
        with nogil:
            start = 0
            while start < rows.shape[0]:
                n = min(BLOCK_ROWS, rows.shape[0] - start)
                block.multiply(&matrix.weights, start, n, &outputs[start, 0])
                if elu:
                    loops.elu(&outputs[start, 0], n * matrix.weights.n_outputs)
                start += n
    return found


@cython.final
cdef class _Block:
    """Rows as the bytes that a matrix multiplies. Each call has its own, for threads."""

    cdef Py_ssize_t size, stride
    cdef uint8_t *bytes
    cdef float *steps

    def __cinit__(self, Matrix matrix not None, Py_ssize_t n_rows):
        # What pads a row is multiplied by zeros, and so can be anything.
        self.size, self.stride = matrix.weights.n_inputs, 4 * matrix.weights.n_quads
        self.steps = <float *>PyMem_Malloc(n_rows * (sizeof(float) + self.stride))
        if self.steps == NULL:
            raise MemoryError
        self.bytes = <uint8_t *>(self.steps + n_rows)

    def __dealloc__(self):
        PyMem_Free(self.steps)

    cdef void put(self, Py_ssize_t row, const float *values) noexcept nogil:
        self.steps[row] = loops.quantize(values, self.size, self.bytes + row * self.stride)

    cdef void copy(self, Py_ssize_t row, _Block source, Py_ssize_t own) noexcept nogil:
        self.steps[row] = source.steps[own]
        memcpy(self.bytes + row * self.stride, source.bytes + own * self.stride, self.stride)

    cdef void multiply(
        self, const Weights *weights, Py_ssize_t start, Py_ssize_t n_rows, float *outputs
    ) noexcept nogil:
        cdef uint8_t *own = self.bytes + start * self.stride
        loops.multiply(weights, own, self.steps + start, n_rows, outputs)


def mix(const float[:, :] given):
    _check_rows(given, given.shape[1])
    cdef const float[:, :] rows = given
    if given.shape[1] % MIXED:
        rows = np.pad(given, ((0, 0), (0, MIXED - given.shape[1] % MIXED)))
    found = np.empty((rows.shape[0], rows.shape[1]), np.float32)
    cdef float[:, ::1] mixed = found
    cdef Py_ssize_t row
    with nogil:
        for row in range(rows.shape[0]):
            loops.mix(&rows[row, 0], rows.shape[1], &mixed[row, 0])
    return found


def pair_features(
    const float[:, ::1] lefts,
    const int64_t[:] left_rows,
    const float[:, ::1] rights,
    const int64_t[:] right_rows,
):
    cdef Py_ssize_t size = lefts.shape[1], n_pairs = left_rows.shape[0], pair, ahead, i
    _check(rights.shape[1] == size and right_rows.shape[0] == n_pairs)
    found = np.empty((n_pairs, 3 * size), np.float32)
    cdef float[:, ::1] features = found
    cdef const float *left
    cdef const float *right
    cdef float *own
    for pair in range(n_pairs):
        ahead = min(pair + 8, n_pairs - 1)
        prefetch(_row(lefts, left_rows[ahead]), size * sizeof(float))
        prefetch(_row(rights, right_rows[ahead]), size * sizeof(float))
        left, right = _row(lefts, left_rows[pair]), _row(rights, right_rows[pair])
        own = &features[pair, 0]
        memcpy(own, left, size * sizeof(float))
        memcpy(own + size, right, size * sizeof(float))
        for i in range(size):
            own[2 * size + i] = left[i] * right[i]
    return found


cdef inline const float *_row(const float[:, ::1] rows, Py_ssize_t index) except NULL:
    _check(-rows.shape[0] <= index < rows.shape[0])
    return &rows[index + rows.shape[0] if index < 0 else index, 0]


def gelu(rows):
    cdef float[:, ::1] values = rows
    with nogil:
        loops.gelu(&values[0, 0], values.shape[0] * values.shape[1])
    return rows


def normalize(
    rows,
    const float[:, ::1] added,
    const float[::1] gains,
    const float[::1] biases,
    float epsilon,
):
    cdef float[:, ::1] values = rows
    cdef Py_ssize_t size = values.shape[1], row
    _check(added.shape[0] == values.shape[0])
    _check(added.shape[1] == gains.shape[0] == biases.shape[0] == size)
    with nogil:
        for row in range(values.shape[0]):
            loops.normalize(&values[row, 0], &added[row, 0], &gains[0], &biases[0], size, epsilon)
    return rows


def attend(const float[:, ::1] rows, const int64_t[:] bounds, Py_ssize_t n_heads):
    _check(n_heads > 0 and rows.shape[1] % (3 * n_heads) == 0 and bounds.shape[0] > 1)
    _check(bounds[0] == 0 and bounds[bounds.shape[0] - 1] == rows.shape[0])
    cdef Py_ssize_t width = rows.shape[1] // 3, size = width // n_heads, longest = 0, i, head
    for i in range(bounds.shape[0] - 1):
        _check(bounds[i] < bounds[i + 1])
        longest = max(longest, bounds[i + 1] - bounds[i])
    found = np.empty((rows.shape[0], width), np.float32)
    cdef float[:, ::1] outputs = found
    cdef float[:, ::1] work = np.zeros((size + longest + TILE_ROWS, TARGETS), np.float32)
    with nogil:
        for i in range(bounds.shape[0] - 1):
            for head in range(n_heads):
                loops.attend(
                    &rows[bounds[i], head * size], bounds[i + 1] - bounds[i], width, size,
                    &work[0, 0], &outputs[bounds[i], head * size],
                )
    return found


def quantize_mixed(const float[:, ::1] rows):
    cdef Py_ssize_t size = rows.shape[1], row
    _check(size > 0 and size % MIXED == 0)
    found = np.empty((rows.shape[0], size), np.uint8), np.empty((rows.shape[0], 1), np.float32)
    cdef uint8_t[:, ::1] integers = found[0]
    cdef float[:, ::1] steps = found[1]
    cdef float[::1] mixed = np.empty(size, np.float32)
    with nogil:
        for row in range(rows.shape[0]):
            loops.mix(&rows[row, 0], size, &mixed[0])
            steps[row, 0] = loops.quantize(&mixed[0], size, &integers[row, 0])
    if not loops.zero_point:
        np.bitwise_xor(found[0], 128, out=found[0])
    return found


def pool_windows(
    const float[:, :, ::1] tables, const int64_t[:, ::1] characters, const int64_t[::1] lengths
):
    cdef Py_ssize_t window = tables.shape[0], size = tables.shape[2], word, start, place
    _check(lengths.shape[0] == characters.shape[0] and window > 0)
    found = np.full((characters.shape[0], size), -np.inf, np.float32)
    cdef float[:, ::1] pooled = found
    cdef float[::1] sums = np.empty(size, np.float32)
    for word in range(characters.shape[0]):
        _check(lengths[word] + window - 1 <= characters.shape[1])
        for place in range(characters.shape[1]):
            _check(0 <= characters[word, place] < tables.shape[1])
        for start in range(lengths[word]):
            loops.pool(
                &tables[0, 0, 0], tables.shape[1], size, &characters[word, start], window,
                &sums[0], &pooled[word, 0],
            )
    return found


def run_lstm(directions, const float[:, :] inputs, firsts, lengths):
    cdef Matrix input_matrix, state_matrix
    input_matrix, state_matrix = directions[0]
    cdef Py_ssize_t size = state_matrix.weights.n_inputs, row
    _check_rows(inputs, input_matrix.weights.n_inputs)
    _check_sentences(firsts, lengths, inputs.shape[0])
    cdef _Block rows = _Block(input_matrix, inputs.shape[0])
    with nogil:
        for row in range(inputs.shape[0]):
            rows.put(row, &inputs[row, 0])
    found = np.empty((inputs.shape[0], len(directions) * size), np.float32)
    for number, (input_matrix, state_matrix) in enumerate(directions):
        outputs = found[:, number * size : (number + 1) * size]
        _run_direction(input_matrix, state_matrix, rows, firsts, lengths, outputs, number)
    return found


cdef _run_direction(
    Matrix input_matrix,
    Matrix state_matrix,
    _Block inputs,
    const int64_t[:] firsts,
    const int64_t[:] lengths,
    float[:, :] outputs,
    bint backward,
):
    cdef Py_ssize_t size = outputs.shape[1], start = 0, step, i, n
    _check(input_matrix.weights.n_inputs == inputs.size and state_matrix.weights.n_inputs == size)
    _check(input_matrix.weights.n_outputs == state_matrix.weights.n_outputs == 4 * size)
    cdef _Block words = _Block(input_matrix, BLOCK_ROWS), states = _Block(state_matrix, BLOCK_ROWS)
    # The products of the inputs, those of the states, and the cells with the states after them.
    cdef float[:, :, ::1] work = np.empty((3, BLOCK_ROWS, 4 * size), np.float32)
    cdef float *cell
    cdef int64_t rows[BLOCK_ROWS]
    with nogil:
        while start < firsts.shape[0]:
            n = min(BLOCK_ROWS, firsts.shape[0] - start)
            for i in range(n):
                memset(&work[2, i, 0], 0, size * sizeof(float))
                states.put(i, &work[2, i, 0])
            for step in range(lengths[start]):
                while lengths[start + n - 1] <= step:
                    n -= 1
                for i in range(n):
                    rows[i] = lengths[start + i] - 1 - step if backward else step
                    rows[i] += firsts[start + i]
                    words.copy(i, inputs, rows[i])
                    prefetch(&outputs[rows[i], 0], size * sizeof(float))
                words.multiply(&input_matrix.weights, 0, n, &work[0, 0, 0])
                states.multiply(&state_matrix.weights, 0, n, &work[1, 0, 0])
                for i in range(n):
                    cell = &work[2, i, 0]
                    loops.step(&work[0, i, 0], &work[1, i, 0], size, cell, cell + size)
                for i in range(n):
                    states.put(i, &work[2, i, size])
                    memcpy(&outputs[rows[i], 0], &work[2, i, size], size * sizeof(float))
            start += BLOCK_ROWS


def score_pairs(const float[:, :] queries, targets, firsts, const int64_t[:] lengths):
    _check(lengths.shape[0] > 0)
    found = np.zeros((lengths.shape[0], lengths[0], lengths[0]), np.float32)
    _compare(queries, targets, firsts, lengths, found)
    return found


def score_heads(
    const float[:, :] queries,
    targets,
    const int64_t[:] firsts,
    const int64_t[:] lengths,
    bint permutes,
):
    _check(lengths.shape[0] > 0 and queries.shape[1] > 0)
    found = np.empty((lengths.shape[0], lengths[0], 1 + lengths[0]), np.float32)
    cdef float[:, :, ::1] logs = found
    cdef float[::1] row = np.empty(logs.shape[2] + PARTS, np.float32)
    cdef Py_ssize_t last = queries.shape[1] - 1, sentence, word, n, i
    cdef float *own
    cdef float total
    cdef Peak peak
    _compare(queries[:, :last], targets, firsts, lengths, logs[:, :, 1:])
    with nogil:
        for sentence in range(lengths.shape[0]):
            for word in range(logs.shape[1]):
                own = &logs[sentence, word, 0]
                n = 1 + lengths[sentence] if word < lengths[sentence] else 0
                if n:
                    own[0] = queries[firsts[sentence] + word, last]
                    own[0 if permutes else 1 + word] = -INFINITY
                    peak = _peak(own, n, &row[0])
                    total = peak.value + log(peak.total)
                    for i in range(n):
                        own[i] -= total
                for i in range(n, logs.shape[2]):
                    own[i] = -INFINITY
    return found


def best_in_rows(const float[:, :] logits):
    _check_rows(logits, max(1, logits.shape[1]))
    found = np.empty(logits.shape[0], np.int64), np.empty(logits.shape[0], np.float32)
    cdef int64_t[::1] places = found[0]
    cdef float[::1] probabilities = found[1], work = np.empty(logits.shape[1] + PARTS, np.float32)
    cdef Py_ssize_t row
    cdef Peak peak
    with nogil:
        for row in range(logits.shape[0]):
            peak = _peak(&logits[row, 0], logits.shape[1], &work[0])
            places[row], probabilities[row] = peak.place, 1 / peak.total
    return found


cdef inline Peak _peak(const float *row, Py_ssize_t size, float *work) noexcept nogil:
    cdef Py_ssize_t i
    memcpy(work, row, size * sizeof(float))
    for i in range(PARTS):
        work[size + i] = -INFINITY
    return loops.peak(work, size)


cdef _compare(
    const float[:, :] queries,
    const float[:, :] targets,
    const int64_t[:] firsts,
    const int64_t[:] lengths,
    float[:, :, :] scores,
):
    cdef Py_ssize_t size = targets.shape[1], limit = (queries.shape[1] - size) // 2
    _check_rows(queries, size + 2 * limit + (limit > 0))
    _check_rows(targets, size)
    _check_sentences(firsts, lengths, min(queries.shape[0], targets.shape[0]))
    _check(limit >= 0)
    cdef float[:, ::1] panel = np.zeros((size, TARGETS), np.float32)
    cdef float products[TILE_ROWS][TARGETS]
    cdef const float *tile[TILE_ROWS]
    cdef const float *values
    cdef float *own
    cdef Py_ssize_t sentence, first, length, start, n, word, row, i, feature
    with nogil:
        for sentence in range(lengths.shape[0]):
            first, length, start = firsts[sentence], lengths[sentence], 0
            while start < length:
                n = min(TARGETS, length - start)
                for i in range(n):
                    values, own = &targets[first + start + i, 0], &panel[0, i]
                    for feature in range(size):
                        own[feature * TARGETS] = values[feature]
                for word in range(length):
                    if word % TILE_ROWS == 0:
                        for row in range(TILE_ROWS):
                            tile[row] = &queries[first + min(word + row, length - 1), 0]
                        loops.compare(tile, &panel[0, 0], size, &products[0][0])
                    own, values = &scores[sentence, word, start], tile[word % TILE_ROWS] + size
                    memcpy(own, products[word % TILE_ROWS], n * sizeof(float))
                    for i in range(n if limit else 0):
                        own[i] += values[max(0, min(start + i - word + limit, 2 * limit))]
                start += n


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
