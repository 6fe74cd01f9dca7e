/* A convolution layer of 64 channels with three taps. Each pixel's channels fill two vectors, which sum in qfloat. */
enum { PIXELS = 1020, CHANNELS = 64, VECTORS = CHANNELS / WIDTH, DEPTH = 3 * CHANNELS, TILE = 3, ROUNDS = 4 };

void workload(f32 *out, const float *image, const f32 *weights)
{
    for (int round = 0; round < ROUNDS; round++)
        for (int pixel = 0; pixel < PIXELS; pixel += TILE) {
            qf32 sums[TILE * VECTORS];
            for (int i = 0; i < TILE * VECTORS; i++)
                sums[i] = multiply(out[pixel * VECTORS + i], splat(0.5f));
            for (int k = 0; k < DEPTH; k++)
#pragma unroll
                for (int i = 0; i < TILE * VECTORS; i++) {
                    f32 input = splat(image[(pixel + i / VECTORS) * CHANNELS + k]);
                    sums[i] = add_qfloats(sums[i], multiply(input, weights[k * VECTORS + i % VECTORS]));
                }
            for (int i = 0; i < TILE * VECTORS; i++)
                out[pixel * VECTORS + i] = single_of(sums[i]);
        }
}
