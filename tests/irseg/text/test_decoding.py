"""Labels, byte order marks and `errors` mean the same to every reader of bytes."""

import codecs
import io

import pytest
import webencodings
from hypothesis import given, settings
from hypothesis import strategies as st

from irseg import Engine, InputError
from irseg.cli import blocks
from irseg.cli.inputs import Source
from irseg.files import read_lines
from irseg.text.decoding import Decoder, as_text, codec_name
from irseg_client import pipes

BANK, RARE = "恒生銀行", "朱镕基𠮷"
CHINESE = [label for label, name in webencodings.LABELS.items() if name in ("big5", "gbk")]


def bytewise(data, label, errors):
    decoder = Decoder(label, errors)
    return "".join(decoder.decode(bytes([byte])) for byte in data) + decoder.finish()


@pytest.fixture
def read_everywhere(tmp_path, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 1)
    monkeypatch.setattr(pipes, "BLOCK_BYTES", 1)

    def read(data, label, errors="strict"):
        path = tmp_path / "text"
        path.write_bytes(data)
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))
        source = Source(str(path), encoding=label, errors=errors)
        reader = blocks.BlockReader(source, lambda _: None, lambda _: None)
        return {
            as_text(data, label, errors),
            bytewise(data, label, errors),
            *(line for _, line in read_lines(path, label, errors)),
            "".join(source.document()),
            b"".join(reader.blocks()).decode().removesuffix("\n"),
            *(line for lines in pipes.read_batches(label, False, errors) for line in lines),
        }

    return read


@pytest.mark.parametrize("label", [*CHINESE, " X-GBK "])
def test_chinese_labels_are_read_as_browsers_read_them(read_everywhere, label):
    text, codec = (BANK, "big5hkscs") if "big5" in label else (RARE, "gb18030")
    assert read_everywhere(text.encode(codec), label) == {text}


@pytest.mark.parametrize("label", ["gbk", "big5", "utf-16"])
@pytest.mark.parametrize("codec", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_byte_order_mark_overrules_a_label(read_everywhere, label, codec):
    assert read_everywhere(f"\ufeff{RARE}".encode(codec), label) == {RARE}


def test_utf16_without_a_mark_is_little_endian(read_everywhere):
    assert read_everywhere(RARE.encode("utf-16-le"), "utf-16") == {RARE}


@pytest.mark.parametrize("name", ["utf-8-sig", "utf_16_be", "utf-32", "cp950", "hz-gb-2312"])
def test_pythons_own_names_work(read_everywhere, name):
    assert read_everywhere("中文".encode(name), name) == {"中文"}


@pytest.mark.parametrize("label", ["utf-8", "utf-16le", "utf-16be"])
def test_offsets_still_count_the_mark_of_a_label_with_a_byte_order(label):
    assert as_text("\ufeff茶".encode(label), label) == "\ufeff茶"


@pytest.mark.parametrize("label", ["utf-8", "gbk", "big5"])
def test_a_bad_byte_is_replaced_only_if_asked(read_everywhere, label):
    data = b"\xff ".join(["茶".encode(label)] * 2)
    assert read_everywhere(data, label, "replace") == {"茶\ufffd 茶"}
    with pytest.raises(InputError, match="does not decode"):
        as_text(data, label)


def test_every_label_of_a_real_encoding_is_known():
    for label, name in webencodings.LABELS.items():
        if name not in ("replacement", "x-user-defined"):
            assert codecs.lookup(codec_name(label))
    assert as_text(b"\x93a\x94", "iso-8859-1") == "“a”"


def test_every_call_takes_errors(engine):
    data, text = b"\xb2\xe8\xff \xb2\xe8", "茶\ufffd 茶"
    options = {"encoding": "gbk", "errors": "replace"}
    assert engine.cut(data, **options) == engine.cut(text)
    assert engine.analyze(texts=[data], **options) == [engine.analyze(text)]
    assert engine.highlight(data, "茶", **options) == engine.highlight(text, "茶")
    stream = engine.segment_stream(**options)
    assert stream.write(data)["words"] + stream.close()["words"] == engine.cut(text)
    with pytest.raises(InputError, match="errors must be one of strict, replace"):
        engine.cut(data, encoding="gbk", errors="ignore")


def test_the_constructor_takes_errors(tmp_path):
    words, synonyms = tmp_path / "words.txt", tmp_path / "synonyms.txt"
    words.write_bytes(b"# \xff\n" + "的天\n".encode())
    synonyms.write_bytes(b"# \xff\n" + "土豆, 洋芋\n".encode())
    files = {"user_dicts": words, "named_dicts": {"shop": words}, "synonyms": synonyms}
    for name, value in files.items():
        with pytest.raises(InputError, match="line 1: the text is not utf-8"):
            Engine(**{name: value})
    engine = Engine(**files, errors="replace")
    assert "的天" in engine.cut("蓝的天", dictionary="shop")
    assert "芋" in str(engine.expand("土豆"))


@settings(derandomize=True, deadline=None, max_examples=300)
@given(
    st.lists(st.sampled_from([b"\xef\xbb\xbf", b"\xef", b"\xff", b"\xfe", b"\xb2\xe8", b"a"])),
    st.sampled_from(["utf-8", "big5", "utf-16", "utf-16be"]),
)
def test_parts_decode_as_the_whole_does(parts, label):
    data = b"".join(parts)
    assert bytewise(data, label, "replace") == as_text(data, label, "replace")
