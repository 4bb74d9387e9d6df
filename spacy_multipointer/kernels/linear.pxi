# Linear layers in 8-bit integers.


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
    cdef _Block block = _Block(matrices[0], rows.shape[0])
    cdef Py_ssize_t row
    _check_rows(rows, block.size)
    with nogil:
        for row in range(rows.shape[0]):
            block.put(row, &rows[row, 0])
    return [_products(matrix, block, rows.shape[0], elu) for matrix in matrices]


def multiply_pairs(
    matrices,
    const float[:, ::1] lefts,
    const int64_t[:] left_rows,
    const float[:, ::1] rights,
    const int64_t[:] right_rows,
):
    cdef Py_ssize_t size = lefts.shape[1], n_pairs = left_rows.shape[0], pair, ahead
    cdef _Block block = _Block(matrices[0], n_pairs)
    _check(rights.shape[1] == size and right_rows.shape[0] == n_pairs and block.size == 3 * size)
    cdef _Work work = _Work(3 * size)
    cdef float *features = work.floats
    for pair in range(n_pairs):
        ahead = min(pair + 8, n_pairs - 1)
        prefetch(_row(lefts, left_rows[ahead]), size * sizeof(float))
        prefetch(_row(rights, right_rows[ahead]), size * sizeof(float))
        loops.pair(_row(lefts, left_rows[pair]), _row(rights, right_rows[pair]), size, features)
        block.put(pair, features)
    return [_products(matrix, block, n_pairs, False) for matrix in matrices]


def multiply_fenceposts(matrices, const float[:, ::1] rows, const int64_t[::1] befores, bint elu):
    cdef Py_ssize_t n_rows = rows.shape[0], size = rows.shape[1], row
    _check(befores.shape[0] == n_rows > 0 and befores[0] == 0)
    for row in range(1, n_rows):
        _check(1 <= befores[row] - befores[row - 1] <= 2)
    cdef _Block block = _Block(matrices[0], befores[n_rows - 1] + 2)
    _check(block.size == 2 * size)
    # A row with zeros on both sides.
    cdef _Work edge = _Work(3 * size)
    cdef bint is_first, is_last
    with nogil:
        for row in range(n_rows):
            is_first = row == 0 or befores[row] - befores[row - 1] == 2
            is_last = row + 1 == n_rows or befores[row + 1] - befores[row] == 2
            if is_first or is_last:
                memcpy(edge.floats + size, &rows[row, 0], size * sizeof(float))
            block.put(befores[row], <const float *>edge.floats if is_first else &rows[row - 1, 0])
            if is_last:
                block.put(befores[row] + 1, edge.floats + size)
    return [_products(matrix, block, befores[n_rows - 1] + 2, elu) for matrix in matrices]


cdef inline const float *_row(const float[:, ::1] rows, Py_ssize_t index) except NULL:
    _check(-rows.shape[0] <= index < rows.shape[0])
    return &rows[index + rows.shape[0] if index < 0 else index, 0]


cdef _products(Matrix matrix, _Block block, Py_ssize_t n_rows, bint elu):
    _check(matrix is not None and matrix.weights.n_inputs == block.size)
    found = np.empty((n_rows, matrix.weights.n_outputs), np.float32)
    cdef float[:, ::1] outputs = found
    cdef Py_ssize_t start = 0, n
    with nogil:
        while start < n_rows:
            n = min(BLOCK_ROWS, n_rows - start)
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
