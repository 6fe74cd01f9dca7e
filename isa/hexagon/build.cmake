hexwave_generate(MODULE scripts.tables.hexagon_isa
    INPUTS isa/hexagon/encodings.txt isa/hexagon/additions.txt isa/hexagon/itineraries.txt
    OUTPUTS isa/hexagon/opcode_names.h isa/hexagon/opcode_table.c isa/hexagon/index_table.c
            isa/hexagon/itinerary_table.c)
