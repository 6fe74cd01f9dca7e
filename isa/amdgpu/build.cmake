hexwave_generate(MODULE scripts.tables.amdgpu_isa
    INPUTS isa/amdgpu/formats.toml isa/amdgpu/encodings.txt isa/amdgpu/corrections.txt isa/amdgpu/names.txt
           isa/amdgpu/meanings.txt
    OUTPUTS isa/amdgpu/opcode_numbers.h isa/amdgpu/tables.c)
