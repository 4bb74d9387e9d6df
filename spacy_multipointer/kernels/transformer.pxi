# What a transformer needs besides linear layers.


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
