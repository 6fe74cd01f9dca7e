"""A mistake in a table of rows fails the build, and says where it is."""

import pytest

from scripts.tables import amdgpu_rows, hexagon_formulas, hvx_rows
from scripts.tables.hexagon_formulas import Input

READERS = {
    "amdgpu": (amdgpu_rows, amdgpu_rows.read_tables),
    "hvx": (hvx_rows, hvx_rows.read_families),
    "scalar": (hexagon_formulas, lambda: list(hexagon_formulas.read_formulas())),
}


@pytest.fixture
def read(tmp_path, monkeypatch):
    def read(guest, *rows):
        (tmp_path / "table.txt").write_text("\n".join(["# A comment, and an empty line.", "", *rows]))
        module, reader = READERS[guest]
        monkeypatch.setattr(module, "FOLDER", tmp_path)
        return reader()

    return read


@pytest.mark.parametrize(
    ("guest", "row", "message"),
    [
        ("amdgpu", "v_add_f32,v_add_f33  f32=f32,f32  add_f32", "v_add_f33 is not an opcode"),
        ("amdgpu", "v_add_f32,v_add_f32  f32=f32,f32  add_f32", "v_add_f32 already has a row"),
        ("amdgpu", "v_add_f32 f32=f32,f32 add_f32", "two spaces"),
        ("amdgpu", "v_add_f32  f32=f32,f32  add_f32 hot", "must be one name"),
        ("amdgpu", "v_add_f32  f32=f32,f31  add_f32", "unknown type f31"),
        ("amdgpu", "v_add_f32  f32=f32,f32  add_f32  warm", "unknown flag warm"),
        ("amdgpu", "v_add_f32  f32=f32,f32  add_f32  bits=32", "for the shape memory"),
        ("amdgpu", "s_add_f32  like  v_add_f32", "no lanewise row to borrow"),
        ("amdgpu", "s_sleep  nothing  polls", "has no semantic"),
        ("hvx", "V6_vaddx  lanes  Vd = add(I8, Vu, Vv)", "V6_vaddx is not an opcode"),
        ("hvx", "V6_vaddb  lane  Vd = add(I8, Vu, Vv)", "unknown shape lane"),
        ("hvx", "V6_vaddb  lanes  Vx = add(I8, Vu, Vv)", "the results of V6_vaddb are not"),
        ("hvx", "V6_vaddb  lanes  Vd = add(I8, Vu, Vw)", "has no source Vw"),
        ("hvx", "V6_vaddb  lanes  Vd = add(I8, Vu, Vu)", "ignores Vv"),
        ("scalar", "A2_add,A2_padd  Rd = Rs + Rt", "A2_padd is not an opcode"),
        ("scalar", "A2_add,A2_addi  Rd = Rs + Rt", "A2_addi has no operand Rt"),
        ("scalar", "A2_add  Rd = Rs + rt", "'rt' is neither"),
        ("scalar", "A2_add  Rs + Rt", "neither an assignment"),
        ("scalar", "A2_add  Rd = Rs + Rt  quick", "must start with its function"),
        ("scalar", "A2_addp  Rdd = Rss + Rtt + #1 + #2 + #3 + #4", "more than 7 values"),
        ("scalar", "L2_loadri_io  Rd = load(U32)", "needs an `ea =`"),
        ("scalar", "L2_loadri_io  ea = Rs - i; Rd = load(U32)", "is not an address"),
    ],
)
def test_a_bad_row_is_named_by_file_and_line(read, tmp_path, guest, row, message):
    with pytest.raises(SystemExit) as stop:
        read(guest, row)
    assert str(stop.value).startswith(f"{tmp_path}/table.txt:3: error: ")
    assert message in str(stop.value)


def test_register_and_immediate_forms_have_one_formula(read):
    (_, [add]), (_, [addi]), (_, [sub]) = read(
        "scalar", "A2_add  Rd = Rs + Rt", "A2_addi  Rd = Rs + i", "A2_sub  Rd = Rt - Rs"
    )
    assert add.formula == addi.formula != sub.formula


def test_a_pair_gets_adjacent_inputs_though_one_half_was_read_before(read):
    [(_, [statement])] = read("scalar", "A2_addp  Rdd = Rss.lo + Rtt + Rss")
    pair = statement.formula.terms[-1]
    assert pair == Input(pair.position, is_pair=True)
    assert [(each.name, each.half) for each in statement.inputs[pair.position :]] == [("Rss", "lo"), ("Rss", "hi")]
