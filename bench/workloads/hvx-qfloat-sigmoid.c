/* A gated sigmoid. The series is converted back at each step, as portable wrappers do, and Newton's steps stay in
 * qfloat.
 */
enum { VECTORS = 2048, TERMS = 6, STEPS = 3, ROUNDS = 32 };

void workload(f32 *out, const f32 *a, const f32 *b)
{
    static const float terms[TERMS] = {1 / 120.0f, -1 / 24.0f, 1 / 6.0f, -0.5f, 1, -2};
    for (int round = 0; round < ROUNDS; round++)
        for (int i = 0; i < VECTORS; i++) {
            f32 series = splat(terms[0]);
#pragma unroll
            for (int term = 1; term < TERMS; term++)
                series = single_of(add(multiply(series, a[i]), splat(terms[term])));
            qf32 minus_divisor = multiply(series, splat(1)), reciprocal = multiply(series, splat(-0.35f));
#pragma unroll
            for (int step = 0; step < STEPS; step++)
                reciprocal = multiply_qfloats(reciprocal, add(multiply_qfloats(minus_divisor, reciprocal), splat(2)));
            out[i] = single_of(add(multiply(single_of(reciprocal), b[i]), out[i]));
        }
}
