import numpy as np
import pytest

from rlbounds.io.tables import open_table, read_flags, read_labels, read_numbers, rows


def table_of(tmp_path, lines):
    (tmp_path / "log.csv").write_text("\n".join(lines))
    _, read = open_table(tmp_path / "log.csv")
    return read()


def test_flags(tmp_path):
    table = table_of(tmp_path, ["terminated,truncated", "TRUE,no", "0,False", "", "1.0,maybe"])
    assert read_flags(table, "terminated").tolist() == [True, False, True]
    with pytest.raises(ValueError, match="line 5: truncated is 'maybe'"):
        read_flags(table, "truncated")


@pytest.mark.parametrize(("mark", "last_line"), [(".", ""), (",", ""), (".", " "), (".", ";")])
def test_a_file_of_many_blocks_is_read_exactly(tmp_path, monkeypatch, mark, last_line):
    monkeypatch.setattr(rows, "_BLOCK_BYTES", 1 << 12)
    rng = np.random.default_rng(0)
    states = rng.integers(0, 500, 20_000).tolist()
    rewards = (rng.normal(size=20_000) * 10.0 ** rng.integers(-300, 300, 20_000)).tolist()
    lines = [f"s{s};{r!r}".replace(".", mark) for s, r in zip(states, rewards, strict=True)]
    table = table_of(tmp_path, ["state;reward", *lines, last_line])
    labels, (position,) = read_labels(table.columns["state"])
    assert labels == tuple(dict.fromkeys(f"s{s}" for s in states))
    assert [labels[i] for i in position] == [f"s{s}" for s in states]
    assert read_numbers(table, ["reward"])[0].tolist() == rewards
    assert table.locate(19_999) == "line 20001"
