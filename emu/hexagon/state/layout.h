/* Where things lie in a Hexagon guest's 4 GiB. An executable's segments lie where it says. */
#pragma once

#define GUEST_PAGE 0x10000u
#define ADDRESS_SPACE 0x100000000ull

#define OBJECT_BASE 0x01000000u   /* a relocatable object or position-independent executable */
#define MAPPING_LIMIT 0xcf000000u /* the end of the image, buffers, heap and mmap */
#define STACK_SIZE 0x800000u
#define STACK_TOP 0xd0000000u
#define VTCM_BASE 0xd8000000u /* covers the places where v65 to v81 parts have theirs */
#define VTCM_SIZE 0x2000000u
#define UNBOUND_BASE 0xe0000000u /* never mapped: shared out among undefined symbols, so that a fault can name one */
#define UNBOUND_SIZE 0x10000000u
