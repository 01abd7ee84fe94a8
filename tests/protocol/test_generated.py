"""The files that follow from the declaration of the operations."""

from generator.files import ROOT, generated_files


def test_no_generated_file_has_drifted():
    generated = list(generated_files())
    drifted = [name for name, text in generated if (ROOT / name).read_text("utf-8") != text]
    assert drifted == [], "run `make generate`"
    attributes = (ROOT / ".gitattributes").read_text().splitlines()
    marked = {line.split()[0] for line in attributes if line.endswith(" linguist-generated")}
    assert marked == {name for name, _ in generated}
