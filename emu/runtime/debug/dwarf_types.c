#include "emu/runtime/debug/dwarf_types.h"

#include "emu/support/element_type.h"
#include "emu/support/text.h"

#include <dwarf.h>
#include <string.h>

/* Corrupt DWARF may go round in circles, so every walk has a budget. */
enum { MAX_TYPE_DEPTH = 64, MAX_MEMBERS_VISITED = 1 << 16, LEAST_HVX_BYTES = 64 };

bool dwarf_type_of(Dwarf_Die *owner, Dwarf_Die *type)
{
    Dwarf_Attribute attribute;
    return dwarf_formref_die(dwarf_attr_integrate(owner, DW_AT_type, &attribute), type) != NULL;
}

static uint64_t number_in(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word value;
    return dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &value) == 0 ? value : 0;
}

static uint32_t size_of(Dwarf_Die *type)
{
    Dwarf_Word size;
    return dwarf_aggregate_size(type, &size) == 0 && size <= UINT32_MAX ? (uint32_t)size : 0;
}

static uint32_t pointer_size(enum guest guest) { return guest == GUEST_HEXAGON ? sizeof(uint32_t) : sizeof(uint64_t); }

static bool is_pointer(Dwarf_Die *type)
{
    int tag = dwarf_tag(type);
    return tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type || tag == DW_TAG_rvalue_reference_type ||
           tag == DW_TAG_unspecified_type; /* nullptr_t */
}

static bool is_record(Dwarf_Die *type)
{
    int tag = dwarf_tag(type);
    return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

static bool is_vector(Dwarf_Die *type) { return dwarf_hasattr(type, DW_AT_GNU_vector); }

static const char *name_of(Dwarf_Die *type)
{
    const char *name = dwarf_diename(type);
    return name ? name : "";
}

static hexwave_type base_element(Dwarf_Die *type)
{
    uint32_t size = size_of(type);
    switch (number_in(type, DW_AT_encoding)) {
    case DW_ATE_signed:
    case DW_ATE_signed_char: return (hexwave_type){HEXWAVE_TYPE_SIGNED, size};
    case DW_ATE_unsigned:
    case DW_ATE_unsigned_char:
    case DW_ATE_UTF: return (hexwave_type){HEXWAVE_TYPE_UNSIGNED, size};
    case DW_ATE_boolean: return (hexwave_type){HEXWAVE_TYPE_BOOL, size};
    case DW_ATE_float:
        return (hexwave_type){strcmp(name_of(type), "__bf16") == 0 ? HEXWAVE_TYPE_BFLOAT : HEXWAVE_TYPE_FLOAT, size};
    default: return (hexwave_type){HEXWAVE_TYPE_RECORD, size};
    }
}

static hexwave_type record_element(Dwarf_Die *type)
{
    hexwave_type half = hip_class_element(name_of(type));
    return half.size ? half : (hexwave_type){HEXWAVE_TYPE_RECORD, size_of(type)};
}

/* HIP's short vectors are classes, of a template's first argument. Moves to that. */
static bool enter_hip_vector(Dwarf_Die *type)
{
    if (!has_prefix(name_of(type), "HIP_vector_type<"))
        return false;
    Dwarf_Die child;
    for (int ended = dwarf_child(type, &child); !ended; ended = dwarf_siblingof(&child, &child))
        if (dwarf_tag(&child) == DW_TAG_template_type_parameter)
            return dwarf_type_of(&child, type);
    return false;
}

hexwave_type dwarf_element(Dwarf_Die type, enum guest guest)
{
    for (unsigned depth = 0; depth < MAX_TYPE_DEPTH && dwarf_peel_type(&type, &type) == 0; depth++) {
        if (dwarf_tag(&type) == DW_TAG_base_type)
            return base_element(&type);
        if (is_pointer(&type))
            return (hexwave_type){HEXWAVE_TYPE_UNSIGNED, pointer_size(guest)};
        if (is_record(&type)) {
            if (!enter_hip_vector(&type))
                return record_element(&type);
            continue;
        }
        bool is_hvx = guest == GUEST_HEXAGON && is_vector(&type) && size_of(&type) >= LEAST_HVX_BYTES;
        bool has_element = dwarf_tag(&type) == DW_TAG_array_type || dwarf_tag(&type) == DW_TAG_enumeration_type;
        if (is_hvx || !has_element || !dwarf_type_of(&type, &type))
            break;
    }
    return (hexwave_type){0};
}

static bool is_field(Dwarf_Die *child)
{
    return dwarf_tag(child) == DW_TAG_inheritance ||
           (dwarf_tag(child) == DW_TAG_member && !dwarf_hasattr(child, DW_AT_declaration));
}

/* DWARF does not say that a struct is packed, but a field's place or the whole's size may show it. */
static uint64_t alignment_of(Dwarf_Die type, enum guest guest, unsigned depth, unsigned *budget)
{
    uint64_t stated = number_in(&type, DW_AT_alignment);
    if (stated || depth == MAX_TYPE_DEPTH)
        return stated ? stated : 1;
    if (is_pointer(&type))
        return pointer_size(guest);
    uint64_t size = size_of(&type);
    if (dwarf_tag(&type) == DW_TAG_base_type || is_vector(&type))
        return size < 2 ? 1 : number_in(&type, DW_AT_encoding) == DW_ATE_complex_float ? size / 2 : size;
    Dwarf_Die inner, child;
    if (!is_record(&type))
        return dwarf_type_of(&type, &inner) ? alignment_of(inner, guest, depth + 1, budget) : 1;

    uint64_t widest = 1;
    for (int ended = dwarf_child(&type, &child); !ended && *budget > 0; ended = dwarf_siblingof(&child, &child)) {
        --*budget;
        if (!is_field(&child))
            continue;
        uint64_t field = alignment_of(child, guest, depth + 1, budget);
        if (number_in(&child, DW_AT_data_member_location) % field != 0)
            return 1;
        widest = field > widest ? field : widest;
    }
    return size % widest == 0 ? widest : 1;
}

/* An integer that is declared to hold an address takes a buffer, as a pointer to `void` would. */
static bool is_address(Dwarf_Die type)
{
    for (unsigned depth = 0; depth < MAX_TYPE_DEPTH && !is_pointer(&type); depth++) {
        if (strcmp(name_of(&type), "uintptr_t") == 0 || strcmp(name_of(&type), "intptr_t") == 0)
            return true;
        if (!dwarf_type_of(&type, &type))
            break;
    }
    return false;
}

static bool is_passed_by_reference(Dwarf_Die *type)
{
    return number_in(type, DW_AT_calling_convention) == DW_CC_pass_by_reference;
}

hexwave_parameter dwarf_parameter(Dwarf_Die type, enum guest guest)
{
    hexwave_parameter pointer = {HEXWAVE_PARAMETER_POINTER, .size = pointer_size(guest)};
    Dwarf_Die plain, pointee;
    if (dwarf_peel_type(&type, &plain) != 0)
        return (hexwave_parameter){0};
    if (is_address(type) || is_passed_by_reference(&plain))
        return pointer;
    if (is_pointer(&plain)) {
        if (dwarf_type_of(&plain, &pointee)) {
            pointer.element = dwarf_element(pointee, guest);
            pointer.read_only = dwarf_tag(&pointee) == DW_TAG_const_type;
        }
        return pointer;
    }
    hexwave_parameter value = {.size = size_of(&plain), .element = dwarf_element(plain, guest)};
    if (is_record(&plain) || value.element.kind == HEXWAVE_TYPE_RECORD)
        value.alignment = (uint32_t)alignment_of(plain, guest, 0, &(unsigned){MAX_MEMBERS_VISITED});
    return value;
}

static bool is_empty(Dwarf_Die type, unsigned *budget)
{
    if (*budget == 0 || dwarf_peel_type(&type, &type) != 0 || !is_record(&type) ||
        dwarf_hasattr(&type, DW_AT_declaration) || is_passed_by_reference(&type))
        return false;
    --*budget;
    Dwarf_Die child, base;
    for (int ended = dwarf_child(&type, &child); !ended; ended = dwarf_siblingof(&child, &child))
        if (is_field(&child) &&
            !(dwarf_tag(&child) == DW_TAG_inheritance && dwarf_type_of(&child, &base) && is_empty(base, budget)))
            return false;
    return true;
}

bool dwarf_is_empty(Dwarf_Die type) { return size_of(&type) <= 1 && is_empty(type, &(unsigned){MAX_TYPE_DEPTH}); }

void dwarf_spell(Dwarf_Die type, struct text *text)
{
    unsigned stars = 0;
    const char *name = NULL;
    for (unsigned depth = 0; !name; depth++) {
        stars += is_pointer(&type);
        name = dwarf_diename(&type);
        if (!name && (is_record(&type) || dwarf_tag(&type) == DW_TAG_subroutine_type))
            name = is_record(&type) ? "struct" : "function";
        if (!name && (depth == MAX_TYPE_DEPTH || !dwarf_type_of(&type, &type)))
            name = "void";
    }
    text_add(text, "%s", name);
    while (stars-- > 0)
        text_add(text, "*");
}
