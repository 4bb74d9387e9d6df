/* The inner loops, which instructions.h includes once for each instruction set.
 *
 * Only the 8-bit product is spelled out in vector instructions; the compiler vectorizes the rest.
 * Each operation on floats must stay as it is in portable.py, so that both round alike.
 */

/* The row as bytes. Returns the value of one step between them. */
TARGET static float NAME(quantize)(
    const float *__restrict row, Size size, uint8_t *__restrict bytes)
{
    /* Without their signs, floats are in the order of their bits, which is faster to compare. */
    float peak = 1e-20f;
    int32_t bits, most;
    memcpy(&most, &peak, sizeof most);
    for (Size i = 0; i < size; i++) {
        memcpy(&bits, row + i, sizeof bits);
        most = (bits & INT32_MAX) > most ? (bits & INT32_MAX) : most;
    }
    memcpy(&peak, &most, sizeof peak);
    const float factor = 127 / peak;
    for (Size i = 0; i < size; i++)
        bytes[i] = (uint8_t)((int32_t)(row[i] * factor + 128.5f) - 128 + ZERO_POINT);
    return peak / 127;
}

/* A Walsh-Hadamard transform of each block of MIXED features, without its scale. */
TARGET static void NAME(mix)(const float *__restrict row, Size size, float *__restrict mixed)
{
#define BUTTERFLIES(from, to) \
    for (Size i = 0; i < MIXED / 2; i++) { \
        (to)[i] = (from)[2 * i] + (from)[2 * i + 1]; \
        (to)[MIXED / 2 + i] = (from)[2 * i] - (from)[2 * i + 1]; \
    }
    for (Size first = 0; first < size; first += MIXED) {
        float odd[MIXED], even[MIXED];
        BUTTERFLIES(row + first, odd)
        BUTTERFLIES(odd, even)
        BUTTERFLIES(even, odd)
        BUTTERFLIES(odd, even)
        BUTTERFLIES(even, mixed + first)
    }
#undef BUTTERFLIES
}

/* The sums of a few rows, for so many outputs from `first` on that all stay in registers. */
TARGET INLINE void NAME(tile)(
    const Weights *layer, Size first, const Size n_vectors, const uint8_t *bytes,
    const Size n_rows, int32_t *sums)
{
    const Size stride = 4 * layer->n_quads;
    const int8_t *weights = layer->panels + (first - first % PANEL) * stride;
    weights += first % PANEL * 4;
    VECTOR totals[2 * TILE_ROWS][TILE_VECTORS];
    for (Size row = 0; row < n_rows; row++)
        for (Size v = 0; v < n_vectors; v++)
            totals[row][v] = ZERO_POINT ? LOAD(layer->offsets + first + v * LANES) : SPREAD(0);
    for (Size input = 0; input < stride; input += 4, weights += 4 * PANEL)
        for (Size row = 0; row < n_rows; row++) {
            int32_t quad;
            memcpy(&quad, bytes + row * stride + input, sizeof quad);
            for (Size v = 0; v < n_vectors; v++)
                totals[row][v] = DOT(totals[row][v], SPREAD(quad), LOAD(weights + 4 * v * LANES));
        }
    for (Size row = 0; row < n_rows; row++)
        for (Size v = 0; v < n_vectors; v++)
            STORE(sums + row * PANEL + v * LANES, totals[row][v]);
}

/* Apart from its caller, whose values would take registers from the sums. */
TARGET APART void NAME(tiles)(
    const Weights *layer, Size first, const uint8_t *bytes, Size n_rows, int32_t *sums)
{
#define TILES(n_vectors, height) \
    for (; row + (height) <= n_rows; row += (height)) \
        NAME(tile)( \
            layer, first, n_vectors, bytes + row * 4 * layer->n_quads, height, sums + row * PANEL);
    Size row = 0;
    /* A layer's last outputs often fill only half a tile. */
    if (layer->n_outputs - first <= TILE_VECTORS / 2 * LANES)
        TILES(TILE_VECTORS / 2, 2 * TILE_ROWS)
    TILES(TILE_VECTORS, TILE_ROWS)
    TILES(TILE_VECTORS, 1)
#undef TILES
}

TARGET static void NAME(multiply)(
    const Weights *layer, const uint8_t *bytes, const float *steps, Size n_rows, float *outputs)
{
    int32_t sums[BLOCK_ROWS * PANEL];
    for (Size first = 0; first < layer->n_outputs; first += PANEL) {
        const Size width = layer->n_outputs - first < PANEL ? layer->n_outputs - first : PANEL;
        for (Size part = 0; part < width; part += TILE_VECTORS * LANES)
            NAME(tiles)(layer, first + part, bytes, n_rows, sums + part);
        const float *scales = layer->scales + first, *biases = layer->biases + first;
        for (Size row = 0; row < n_rows; row++) {
            float *__restrict own = outputs + row * layer->n_outputs + first;
            const float step = steps[row];
            for (Size i = 0; i < width; i++)
                own[i] = (float)sums[row * PANEL + i] * step * scales[i] + biases[i];
        }
    }
}

TARGET INLINE float NAME(tanh)(float x)
{
    x = x > -4.97f ? x : -4.97f;
    x = x < 4.97f ? x : 4.97f;
    const float square = x * x;
    const float above = ((square + 378) * square + 17325) * square + 135135;
    return x * above / (((28 * square + 3150) * square + 62370) * square + 135135);
}

TARGET static void NAME(elu)(float *values, Size size)
{
    for (Size i = 0; i < size; i++) {
        const float half = NAME(tanh)(0.5f * values[i]), below = (half + half) / (1 - half);
        values[i] = values[i] > 0 ? values[i] : below;
    }
}

/* Two rows side by side, followed by their product. */
TARGET static void NAME(pair)(
    const float *__restrict left, const float *__restrict right, Size size,
    float *__restrict features)
{
    for (Size i = 0; i < size; i++)
        features[i] = left[i];
    for (Size i = 0; i < size; i++)
        features[size + i] = right[i];
    for (Size i = 0; i < size; i++)
        features[2 * size + i] = left[i] * right[i];
}

/* One step of an LSTM, from the products of its input and of its state. */
TARGET static void NAME(step)(
    const float *__restrict first, const float *__restrict second, Size size,
    float *__restrict cell, float *__restrict state)
{
#define GATE(number) (first[number * size + i] + second[number * size + i])
#define SIGMOID(number) (0.5f * NAME(tanh)(0.5f * GATE(number)) + 0.5f)
    for (Size i = 0; i < size; i++)
        cell[i] = SIGMOID(1) * cell[i] + SIGMOID(0) * NAME(tanh)(GATE(2));
    for (Size i = 0; i < size; i++)
        state[i] = SIGMOID(3) * NAME(tanh)(cell[i]);
#undef GATE
#undef SIGMOID
}

/* Raise `pooled` to a window's sums, from `(window, n_characters, size)` tables. */
TARGET static void NAME(pool)(
    const float *__restrict tables, Size n_characters, Size size, const int64_t *characters,
    Size window, float *__restrict sums, float *__restrict pooled)
{
    memcpy(sums, tables + characters[0] * size, size * sizeof *sums);
    for (Size place = 1; place < window; place++)
        for (Size i = 0; i < size; i++)
            sums[i] += tables[(place * n_characters + characters[place]) * size + i];
    for (Size i = 0; i < size; i++)
        pooled[i] = sums[i] > pooled[i] ? sums[i] : pooled[i];
}

/* `n` rows of `size` features, which are `stride` apart, as the columns of `(size, TARGETS)`. */
TARGET static void NAME(transpose)(
    const float *__restrict rows, Size stride, Size n, Size size, float *__restrict panel)
{
    Size first = 0;
    /* Four rows at a time fill a stretch of each of the panel's rows. */
    for (; first + 4 <= n; first += 4)
        for (Size feature = 0; feature < size; feature++)
            for (Size i = 0; i < 4; i++)
                panel[feature * TARGETS + first + i] = rows[(first + i) * stride + feature];
    for (; first < n; first++)
        for (Size feature = 0; feature < size; feature++)
            panel[feature * TARGETS + first] = rows[first * stride + feature];
}

/* `n` products with the terms for their distances, which start at `distance`. The terms are for
 * the distances from `-limit` to `limit`, and there are none if that is 0.
 */
TARGET static void NAME(add_distances)(
    const float *__restrict products, Size n, const float *__restrict terms, Size distance,
    Size limit, float *__restrict scores)
{
    Size i = 0;
    for (; i < n && !limit; i++)
        scores[i] = products[i];
    for (; i < n && distance + i < -limit; i++)
        scores[i] = products[i] + terms[0];
    const Size near = limit - distance < n ? limit - distance : n;
    for (; i < near; i++)
        scores[i] = products[i] + terms[distance + i + limit];
    for (; i < n; i++)
        scores[i] = products[i] + terms[2 * limit];
}

/* The products of TILE_ROWS queries with TARGETS targets, the columns of `(size, TARGETS)`. */
TARGET static void NAME(compare)(
    const float *const *queries, const float *__restrict targets, Size size,
    float *__restrict scores)
{
    float sums[TILE_ROWS][TARGETS] = {{0}};
    for (Size feature = 0; feature < size; feature++)
        for (Size row = 0; row < TILE_ROWS; row++)
            for (Size i = 0; i < TARGETS; i++)
                sums[row][i] += queries[row][feature] * targets[feature * TARGETS + i];
    memcpy(scores, sums, sizeof sums);
}

TARGET static void NAME(gelu)(float *values, Size size)
{
    for (Size i = 0; i < size; i++) {
        const float x = values[i];
        values[i] = 0.5f * x * (1 + NAME(tanh)(x * (0.7978846f + 0.0356774f * (x * x))));
    }
}

/* The sum of a row's values, or of their squares. */
TARGET INLINE float NAME(sum)(const float *row, Size size, const int squares)
{
    float parts[PARTS] = {0}, total = 0;
    Size first = 0;
    for (; first + PARTS <= size; first += PARTS)
        for (Size i = 0; i < PARTS; i++)
            parts[i] += squares ? row[first + i] * row[first + i] : row[first + i];
    for (Size i = first; i < size; i++)
        parts[i - first] += squares ? row[i] * row[i] : row[i];
    for (Size i = 0; i < PARTS; i++)
        total += parts[i];
    return total;
}

/* The layer normalization of `row + added`, in place. */
TARGET static void NAME(normalize)(
    float *__restrict row, const float *__restrict added, const float *__restrict gains,
    const float *__restrict biases, Size size, float epsilon)
{
    for (Size i = 0; i < size; i++)
        row[i] += added[i];
    const float mean = NAME(sum)(row, size, 0) / (float)size;
    for (Size i = 0; i < size; i++)
        row[i] -= mean;
    const float factor = 1 / sqrtf(NAME(sum)(row, size, 1) / (float)size + epsilon);
    for (Size i = 0; i < size; i++)
        row[i] = row[i] * factor * gains[i] + biases[i];
}

/* The exponential of a value up to 0, as the 32nd power of a Taylor series. */
TARGET INLINE float NAME(exp)(float value)
{
    const float x = (value > -REACH ? value : -REACH) * 0.03125f;
    float power = (((x * 0.008333333f + 0.041666668f) * x + 0.16666667f) * x + 0.5f) * x;
    power = (power + 1) * x + 1;
    power *= power, power *= power, power *= power, power *= power, power *= power;
    return power;
}

/* A row's highest value, its first place, and the sum of the exponentials relative to it.
 * The row is followed by minus infinity up to a multiple of PARTS.
 */
TARGET static Peak NAME(peak)(const float *__restrict row, Size size)
{
    float peaks[PARTS], totals[PARTS];
    int32_t places[PARTS];
    for (Size i = 0; i < PARTS; i++)
        peaks[i] = -1e30f, totals[i] = 0, places[i] = INT32_MAX;
    for (Size first = 0; first < size; first += PARTS)
        ROLLED for (Size i = 0; i < PARTS; i++)
            peaks[i] = row[first + i] > peaks[i] ? row[first + i] : peaks[i];
    float peak = peaks[0], total = 0;
    for (Size i = 1; i < PARTS; i++)
        peak = peaks[i] > peak ? peaks[i] : peak;
    for (Size first = 0; first < size; first += PARTS)
        ROLLED for (int32_t i = 0; i < PARTS; i++) {
            const float value = row[first + i], power = NAME(exp)(value - peak);
            const int32_t place = value == peak ? (int32_t)first + i : INT32_MAX;
            totals[i] += value - peak > -REACH ? power : 0;
            places[i] = place < places[i] ? place : places[i];
        }
    int32_t place = INT32_MAX;
    ROLLED for (Size i = 0; i < PARTS; i++)
        place = places[i] < place ? places[i] : place;
    for (Size i = 0; i < PARTS; i++)
        total += totals[i];
    return (Peak){peak, total > 1 ? total : 1, place < size ? place : 0};
}

/* The softmax of each column of `(n_rows, TARGETS)` scores, in place. */
TARGET INLINE void NAME(softmax)(float *__restrict scores, Size n_rows)
{
    float peaks[TARGETS], totals[TARGETS] = {0};
    memcpy(peaks, scores, sizeof peaks);
    for (const float *row = scores; row < scores + n_rows * TARGETS; row += TARGETS)
        for (Size i = 0; i < TARGETS; i++)
            peaks[i] = row[i] > peaks[i] ? row[i] : peaks[i];
    for (float *row = scores; row < scores + n_rows * TARGETS; row += TARGETS)
        for (Size i = 0; i < TARGETS; i++)
            totals[i] += row[i] = NAME(exp)(row[i] - peaks[i]);
    for (Size i = 0; i < TARGETS; i++)
        totals[i] = 1 / totals[i];
    for (float *row = scores; row < scores + n_rows * TARGETS; row += TARGETS)
        for (Size i = 0; i < TARGETS; i++)
            row[i] *= totals[i];
}

/* One head of `size` features over `n` rows, whose queries, keys and values are `width` apart.
 * `work` has room for `size + n + TILE_ROWS` rows of TARGETS floats.
 */
TARGET static void NAME(attend)(
    const float *rows, Size n, Size width, Size size, float *__restrict work, float *outputs)
{
    float *const panel = work, *const scores = work + size * TARGETS;
    for (Size first = 0; first < n; first += TARGETS) {
        const Size count = n - first < TARGETS ? n - first : TARGETS;
        NAME(transpose)(rows + first * 3 * width, 3 * width, count, size, panel);
        for (Size key = 0; key < n; key += TILE_ROWS) {
            const float *keys[TILE_ROWS];
            for (Size i = 0; i < TILE_ROWS; i++)
                keys[i] = rows + (key + i < n ? key + i : key) * 3 * width + width;
            NAME(compare)(keys, panel, size, scores + key * TARGETS);
        }
        NAME(softmax)(scores, n);
        for (Size i = 0; i < count; i++) {
            float *const own = outputs + (first + i) * width;
            const float *const values = rows + 2 * width;
            Size start = 0;
            /* A part of a fixed size stays in registers. */
            for (; start + PANEL <= size; start += PANEL) {
                float sums[PANEL] = {0};
                for (Size key = 0; key < n; key++)
                    for (Size f = 0; f < PANEL; f++)
                        sums[f] += scores[key * TARGETS + i] * values[key * 3 * width + start + f];
                memcpy(own + start, sums, sizeof sums);
            }
            for (Size f = start; f < size; f++) {
                own[f] = 0;
                for (Size key = 0; key < n; key++)
                    own[f] += scores[key * TARGETS + i] * values[key * 3 * width + f];
            }
        }
    }
}

static const Loops NAME(loops) = {
    TITLE, ZERO_POINT, NAME(quantize), NAME(mix), NAME(multiply), NAME(elu), NAME(pair),
    NAME(step), NAME(pool), NAME(transpose), NAME(add_distances), NAME(compare), NAME(gelu),
    NAME(normalize), NAME(attend), NAME(peak)};

#undef TITLE
#undef NAME
#undef TARGET
#undef VECTOR
#undef LANES
#undef TILE_VECTORS
#undef ZERO_POINT
#undef LOAD
#undef STORE
#undef SPREAD
#undef DOT
