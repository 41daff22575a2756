"""Model files: whole, or refused in one line."""

import zipfile
from functools import reduce

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pulsear.golden.approach.detector import Detector
from pulsear.golden.errors import InputError
from pulsear.host import model_file
from pulsear.host.approach import store
from pulsear.host.files import atomic
from tests.approach.models import rough_sound, untrained

reusing_files = settings(
    max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture]
)


def same(a, b):
    return (a.params, a.design, a.classes, a.image()) == (b.params, b.design, b.classes, b.image())


@pytest.mark.parametrize("size", ["sparse", "dense", "learning", "shared"])
def test_a_model_opens_as_it_was_saved(tmp_path, size):
    store.save(untrained(size), tmp_path / "model")
    assert same(store.load(tmp_path / "model"), untrained(size))


@reusing_files
@given(st.floats(0, 1, exclude_max=True), st.integers(0, 8))
def test_damage_is_refused_or_harmless(tmp_path, where, bit):
    data = bytearray(store.SHIPPED["paper"].read_bytes())
    at = int(where**0.3 * (len(data) - 1))  # the directory is at the end
    data[at:] = b"" if bit == 8 else bytes([data[at] ^ 1 << bit]) + data[at + 1 :]
    (tmp_path / "model").write_bytes(data)
    try:
        assert same(store.load(tmp_path / "model"), store.load("paper"))
    except InputError as error:
        assert "\n" not in str(error)


@reusing_files
@given(st.sampled_from(["sparse", "dense"]), st.data())
def test_an_edited_header_is_refused_or_runs(tmp_path, size, data):
    store.save(untrained(size), tmp_path / "model")
    with model_file.opened(tmp_path / "model", "approach") as contents:
        header, arrays = contents
    path, part = ["design"], header["design"]
    while isinstance(part, dict | list) and part:
        path.append(
            data.draw(st.sampled_from(list(part) if isinstance(part, dict) else range(len(part))))
        )
        part = part[path[-1]]
    values = st.sampled_from([-1, 0, 1, 2, 63, 1000, 1 << 40, None, "x", [], 0.5])
    reduce(lambda part, key: part[key], path[:-1], header)[path[-1]] = data.draw(values)
    model_file.write(tmp_path / "model", "approach", header, arrays)
    try:
        model = store.load(tmp_path / "model")
    except InputError as error:
        assert "damaged" in str(error)
    else:
        assert len(Detector(model).trace(rough_sound(600))["dc"])


def test_other_files_are_named_for_what_they_are(tmp_path, monkeypatch):
    path = tmp_path / "model.npz"
    model_file.write(path, "music", {}, {})
    with pytest.raises(InputError, match="music core"):
        store.load(path)
    with monkeypatch.context() as future:
        future.setitem(model_file.FORMATS, "approach", 99)
        store.save(untrained("sparse"), path)
    with pytest.raises(InputError, match="newer"):
        store.load(path)


def test_a_pickle_is_never_run(tmp_path):
    class Trap:
        def __reduce__(self):
            return (tmp_path / "sprung").touch, ()

    np.savez(tmp_path / "model.npz", header=np.array([Trap()]))
    with pytest.raises(InputError):
        store.load(tmp_path / "model.npz")
    assert not (tmp_path / "sprung").exists()


def test_an_archive_that_unpacks_past_the_limit_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "model.npz", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("header.npy", bytes(model_file.MOST_BYTES + 1))
    with pytest.raises(InputError):
        store.load(tmp_path / "model.npz")


def test_an_interrupted_write_leaves_the_old_file(tmp_path):
    (tmp_path / "model").write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic(tmp_path / "model") as scratch:
        scratch.write_text("half")
        raise KeyboardInterrupt
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
