/* The constants that configure AMD's device library. ROCm has a module for each value, but Triton's wheel has none, so
 * `hexwave hipcc` includes this in every source file. */
#if defined(__HIP_DEVICE_COMPILE__)
#pragma clang system_header

/* "gfx90a" is 9010, "gfx1201" 12001, and "gfx10_3_generic" 10300. */
static constexpr int __hexwave_digit(char __c) { return __c >= 'a' ? __c - 'a' + 10 : __c - '0'; }

static constexpr int __hexwave_isa_minor(const char *__rest)
{
    return __rest[0] != '_'   ? __hexwave_digit(__rest[0]) * 100 + __hexwave_digit(__rest[1])
           : __rest[1] == 'g' ? 0
                              : __hexwave_digit(__rest[1]) * 100;
}

static constexpr int __hexwave_isa_version(const char *__name)
{
    return __name[3] == '1' ? (10 + __hexwave_digit(__name[4])) * 1000 + __hexwave_isa_minor(__name + 5)
                            : __hexwave_digit(__name[3]) * 1000 + __hexwave_isa_minor(__name + 4);
}

/* The command defines these where an option asks for it. */
#if !defined(__HEXWAVE_WAVE64)
#define __HEXWAVE_WAVE64 0
#endif
#if !defined(__HEXWAVE_UNSAFE_MATH)
#define __HEXWAVE_UNSAFE_MATH 0
#endif
#if !defined(__HEXWAVE_EXACT_SQRT)
#define __HEXWAVE_EXACT_SQRT 1
#endif
#if !defined(__HEXWAVE_ABI)
#define __HEXWAVE_ABI 600
#endif

/* clang assumes that the host may change any other device variable, and so would keep the library's code for other
 * GPUs. */
inline __attribute__((device, used)) void __hexwave_define_controls()
{
    constexpr int __isa = __hexwave_isa_version(__amdgcn_processor__);
    constexpr bool __is_wave64 = __HEXWAVE_WAVE64 || __isa < 10000;
#define __HEXWAVE_CONTROL(type, name) static constexpr __attribute__((used)) type __##name __asm__("__oclc_" #name)
    __HEXWAVE_CONTROL(int, ISA_version) = __isa;
    __HEXWAVE_CONTROL(int, ABI_version) = __HEXWAVE_ABI;
    __HEXWAVE_CONTROL(bool, wavefrontsize64) = __is_wave64;
    __HEXWAVE_CONTROL(int, wavefrontsize_log2) = __is_wave64 ? 6 : 5;
    __HEXWAVE_CONTROL(bool, finite_only_opt) = __FINITE_MATH_ONLY__;
    __HEXWAVE_CONTROL(bool, unsafe_math_opt) = __HEXWAVE_UNSAFE_MATH;
    __HEXWAVE_CONTROL(bool, correctly_rounded_sqrt32) = __HEXWAVE_EXACT_SQRT;
    __HEXWAVE_CONTROL(bool, daz_opt) = false; /* only older libraries have it, and false is always right */
#undef __HEXWAVE_CONTROL
}
#endif
