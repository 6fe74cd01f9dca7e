"""The examples of docs/triton.md."""

import test_docs


def test_python(tmp_path):
    assert test_docs.blocks(test_docs.NEEDS_TORCH, "python")
    test_docs.test_python(test_docs.NEEDS_TORCH, tmp_path)
