#include "semantics/reference/amdgpu/arithmetic.h"

static bool either_is_zero(uint32_t a, uint32_t b)
{
    return alu_magnitude(FORMAT_F32, a) == 0 || alu_magnitude(FORMAT_F32, b) == 0;
}

__attribute__((flatten)) uint32_t ref_mul_dx9_f32(uint32_t a, uint32_t b, struct alu_mode mode)
{
    return either_is_zero(a, b) ? 0 : ref_mul_f32(a, b, mode);
}

uint32_t ref_fma_dx9_f32(uint32_t a, uint32_t b, uint32_t c, struct alu_mode mode)
{
    mode.denormals32 = 0;
    a = (uint32_t)alu_flush(FORMAT_F32, a);
    b = (uint32_t)alu_flush(FORMAT_F32, b);
    c = (uint32_t)alu_flush(FORMAT_F32, c);
    return (uint32_t)alu_flush(FORMAT_F32, either_is_zero(a, b) ? ref_add_f32(0, c, mode) : ref_fma_f32(a, b, c, mode));
}

uint32_t ref_mul_lit_f32(uint32_t a, uint32_t b, uint32_t c, struct alu_mode mode)
{
    uint32_t lowest = (uint32_t)(format_sign_bit(FORMAT_F32) | format_largest(FORMAT_F32));
    bool lit = soft_compare(alu_value(FORMAT_F32, b), alu_value(FORMAT_F32, lowest)) == SOFT_GREATER &&
               soft_compare(alu_value(FORMAT_F32, c), soft_zero(false)) == SOFT_GREATER;
    return lit ? ref_mul_dx9_f32(a, b, mode) : lowest;
}

ALWAYS_INLINE uint64_t mad(struct float_format format, uint64_t a, uint64_t b, uint64_t c, struct alu_mode mode)
{
    mode.denormals32 = mode.denormals16_64 = 0;
    uint64_t product = alu_mul(format, alu_flush(format, a), alu_flush(format, b), mode);
    return alu_flush(format, alu_add(format, alu_flush(format, product), alu_flush(format, c), mode));
}

uint16_t ref_mad_f16(uint16_t a, uint16_t b, uint16_t c, struct alu_mode mode)
{
    return (uint16_t)mad(FORMAT_F16, a, b, c, mode);
}

uint32_t ref_mad_f32(uint32_t a, uint32_t b, uint32_t c, struct alu_mode mode)
{
    return (uint32_t)mad(FORMAT_F32, a, b, c, mode);
}

uint32_t ref_mad_dx9_f32(uint32_t a, uint32_t b, uint32_t c, struct alu_mode mode)
{
    bool is_zero = either_is_zero((uint32_t)alu_flush(FORMAT_F32, a), (uint32_t)alu_flush(FORMAT_F32, b));
    return is_zero ? ref_mad_f32(0, 0, c, mode) : ref_mad_f32(a, b, c, mode);
}

uint16_t ref_mad_to_f16(uint32_t a, uint32_t b, uint32_t c, struct alu_mode mode)
{
    return (uint16_t)alu_round_or_flush(FORMAT_F16, alu_value(FORMAT_F32, ref_mad_f32(a, b, c, mode)), mode);
}

/* The 1,201 bits after the point that the hardware holds, and zeros from there on. */
static uint64_t two_over_pi_word(unsigned index)
{
    static const uint64_t words[] = {0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
                                     0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484,
                                     0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f,
                                     0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d, 0x7527bac7ebe5f17b,
                                     0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b0000};
    return index < ARRAY_LEN(words) ? words[index] : 0;
}

uint64_t ref_two_over_pi_f64(uint64_t a, uint32_t segment, struct alu_mode mode)
{
    /* A large angle skips the bits that only add whole turns, and a huge one gets its piece scaled up. */
    enum { PIECE_BITS = 53, SKIPS_ABOVE = 1077, SCALES_FROM = 1968, SCALE = 128 };
    int field = alu_exponent_field(FORMAT_F64, a);
    int first = (int)(segment % 32) * PIECE_BITS + (field > SKIPS_ABOVE ? field - SKIPS_ABOVE : 0);
    unsigned __int128 window = (unsigned __int128)two_over_pi_word(first / 64) << 64 | two_over_pi_word(first / 64 + 1);
    uint64_t piece = (uint64_t)(window << first % 64 >> (128 - PIECE_BITS));
    struct soft value = soft_make(false, piece, (field >= SCALES_FROM ? SCALE : 0) - PIECE_BITS - first);
    return alu_round(FORMAT_F64, value, alu_rounding_by(ALU_TOWARD_ZERO, mode));
}
