"""`make generate`: bring every generated file into line with the declaration."""

from generator.files import ROOT, generated_files

if __name__ == "__main__":
    for name, content in generated_files():
        (ROOT / name).write_text(content, "utf-8")
