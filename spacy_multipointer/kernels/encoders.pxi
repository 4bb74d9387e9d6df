# The encoders: a CNN over characters, one over words, and an LSTM.


def pool_windows(const float[:, :, ::1] tables, const int64_t[:, ::1] characters, int64_t padding):
    cdef Py_ssize_t window = tables.shape[0], size = tables.shape[2], word, length, place
    _check(window > 0 and 0 <= padding < tables.shape[1])
    found = np.empty((characters.shape[0], size), np.float32)
    cdef float[:, ::1] pooled = found
    cdef _Work sums = _Work(size)
    cdef int64_t[::1] padded = np.full(characters.shape[1] + window, padding, np.int64)
    for word in range(characters.shape[0]):
        length = 0
        for place in range(characters.shape[1]):
            _check(0 <= characters[word, place] < tables.shape[1])
            padded[(window - 1) // 2 + place] = characters[word, place]
            length += characters[word, place] != padding
        for place in range(size):
            pooled[word, place] = -INFINITY
        for place in range(length):
            loops.pool(
                &tables[0, 0, 0], tables.shape[1], size, &padded[place], window, sums.floats,
                &pooled[word, 0],
            )
    return found


def run_windows(
    layers,
    const float[:, ::1] embeddings,
    const int64_t[:, :] features,
    const int64_t[:] docs,
    Py_ssize_t window,
):
    cdef Py_ssize_t n_words = docs.shape[0], width = embeddings.shape[1], word, start, n, i, j
    _check(features.shape[0] == n_words > 0 and window >= 0)
    found = np.zeros((n_words, width), np.float32)
    cdef float[:, ::1] states = found
    cdef const float *own
    for word in range(n_words):
        for j in range(features.shape[1]):
            prefetch(_row(embeddings, features[min(word + 4, n_words - 1), j]), 4 * width)
            own = _row(embeddings, features[word, j])
            for i in range(width):
                states[word, i] += own[i]
    cdef _Work around = _Work((2 * window + 1) * width), hidden = _Work(BLOCK_ROWS * width)
    cdef Matrix layer
    cdef _Block block
    cdef float *added
    for layer in layers:
        block = _Block(layer, n_words)
        _check(block.size == (2 * window + 1) * width and layer.weights.n_outputs == width)
        for word in range(n_words):
            if window <= word < n_words - window and docs[word - window] == docs[word + window]:
                block.put(word, &states[word - window, 0])
                continue
            memset(around.floats, 0, block.size * sizeof(float))
            for j in range(max(0, word - window), min(n_words, word + window + 1)):
                if docs[j] == docs[word]:
                    added = around.floats + (j - word + window) * width
                    memcpy(added, &states[j, 0], width * sizeof(float))
            block.put(word, around.floats)
        start = 0
        while start < n_words:
            n, added = min(BLOCK_ROWS, n_words - start), &states[start, 0]
            block.multiply(&layer.weights, start, n, hidden.floats)
            for i in range(n * width):
                added[i] += hidden.floats[i] if hidden.floats[i] > 0 else 0
            start += n
    return found


def run_lstm(
    directions, const float[:, :] inputs, const int64_t[:] firsts, const int64_t[:] lengths
):
    cdef Matrix input_matrix, state_matrix
    input_matrix, state_matrix = directions[0]
    cdef Py_ssize_t size = state_matrix.weights.n_inputs, row, number
    _check_rows(inputs, input_matrix.weights.n_inputs)
    _check_sentences(firsts, lengths, inputs.shape[0])
    cdef _Block rows = _Block(input_matrix, inputs.shape[0])
    with nogil:
        for row in range(inputs.shape[0]):
            rows.put(row, &inputs[row, 0])
    found = np.empty((inputs.shape[0], len(directions) * size), np.float32)
    cdef float[:, ::1] outputs = found
    for number, (input_matrix, state_matrix) in enumerate(directions):
        _run_direction(
            input_matrix, state_matrix, rows, firsts, lengths,
            outputs[:, number * size : (number + 1) * size], number,
        )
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
    cdef Py_ssize_t size = outputs.shape[1], start = 0, n_sentences, step, n_rows, done, n, i
    _check(input_matrix.weights.n_inputs == inputs.size and state_matrix.weights.n_inputs == size)
    _check(input_matrix.weights.n_outputs == state_matrix.weights.n_outputs == 4 * size)
    cdef _Block words = _Block(input_matrix, BLOCK_ROWS), states = _Block(state_matrix, BLOCK_ROWS)
    cdef Py_ssize_t most = min(BLOCK_ROWS, firsts.shape[0])
    cdef _Work work = _Work((4 * BLOCK_ROWS + 5 * most) * size)
    cdef float *of_words = work.floats
    cdef float *of_states = of_words + 4 * BLOCK_ROWS * size
    cdef float *cells = of_states + 4 * most * size
    # The rows of the steps that are taken together, and each row's sentence in the block.
    cdef int64_t rows[BLOCK_ROWS]
    cdef int64_t sentences[BLOCK_ROWS]
    with nogil:
        while start < firsts.shape[0]:
            n_sentences, step = min(BLOCK_ROWS, firsts.shape[0] - start), 0
            memset(cells, 0, n_sentences * size * sizeof(float))
            for i in range(n_sentences):
                states.put(i, cells)
            while n_sentences:
                # With few sentences, the words of several steps share one pass over the weights.
                n_rows = 0
                while n_sentences and n_rows + n_sentences <= BLOCK_ROWS:
                    for i in range(n_sentences):
                        rows[n_rows] = lengths[start + i] - 1 - step if backward else step
                        rows[n_rows] += firsts[start + i]
                        words.copy(n_rows, inputs, rows[n_rows])
                        prefetch(&outputs[rows[n_rows], 0], size * sizeof(float))
                        sentences[n_rows], n_rows = i, n_rows + 1
                    step += 1
                    while n_sentences and lengths[start + n_sentences - 1] <= step:
                        n_sentences -= 1
                words.multiply(&input_matrix.weights, 0, n_rows, of_words)
                done = 0
                while done < n_rows:
                    n = 1
                    while done + n < n_rows and sentences[done + n]:
                        n += 1
                    states.multiply(&state_matrix.weights, 0, n, of_states)
                    for i in range(n):
                        loops.step(
                            of_words + (done + i) * 4 * size, of_states + i * 4 * size, size,
                            cells + i * size, &outputs[rows[done + i], 0],
                        )
                    for i in range(n):
                        states.put(i, &outputs[rows[done + i], 0])
                    done += n
            start += BLOCK_ROWS
