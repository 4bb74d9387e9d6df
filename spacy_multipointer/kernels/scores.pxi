# Scores for pairs of rows, and the softmax.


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
    cdef _Work work = _Work(logs.shape[2] + PARTS)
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
                    peak = _peak(own, n, work.floats)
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
    cdef float[::1] probabilities = found[1]
    cdef _Work work = _Work(logits.shape[1] + PARTS)
    cdef Py_ssize_t row
    cdef Peak peak
    with nogil:
        for row in range(logits.shape[0]):
            peak = _peak(&logits[row, 0], logits.shape[1], work.floats)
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
    cdef _Work panel = _Work(size * TARGETS)
    cdef float products[TILE_ROWS][TARGETS]
    cdef const float *tile[TILE_ROWS]
    cdef const float *values
    cdef float *own
    cdef Py_ssize_t sentence, first, length, start, n, word, row
    cdef Py_ssize_t stride = targets.strides[0] // <Py_ssize_t>sizeof(float)
    with nogil:
        for sentence in range(lengths.shape[0]):
            first, length, start = firsts[sentence], lengths[sentence], 0
            for word in range(lengths[sentence + 1] if sentence + 1 < lengths.shape[0] else 0):
                prefetch(&targets[firsts[sentence + 1] + word, 0], size * sizeof(float))
                prefetch(&queries[firsts[sentence + 1] + word, 0], queries.shape[1] * sizeof(float))
            while start < length:
                n = min(TARGETS, length - start)
                loops.transpose(&targets[first + start, 0], stride, n, size, panel.floats)
                for word in range(length):
                    if word % TILE_ROWS == 0:
                        for row in range(TILE_ROWS):
                            tile[row] = &queries[first + min(word + row, length - 1), 0]
                        loops.compare(tile, panel.floats, size, &products[0][0])
                    own, values = &scores[sentence, word, start], tile[word % TILE_ROWS] + size
                    loops.add_distances(
                        products[word % TILE_ROWS], n, values, start - word, limit, own
                    )
                start += n
