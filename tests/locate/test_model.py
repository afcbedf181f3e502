"""Fetching, caching and running DINOv2."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.locate.needs import model
from wildprint.connectors.models import dinov2, runtime
from wildprint.pipeline.simulate.coats import photograph
from wildprint.schemas.errors import WildprintError

LOAD = "from wildprint.connectors.models.dinov2 import Dinov2; Dinov2()"


def python(code, **environment):
    return subprocess.run([sys.executable, "-c", code], env=os.environ | environment, capture_output=True, text=True)


@pytest.fixture
def weights_folder():
    from huggingface_hub import try_to_load_from_cache

    model()
    file = try_to_load_from_cache(dinov2.NAME, dinov2.WEIGHTS_FILE)
    if not isinstance(file, str):
        pytest.skip("the published weights are not in the hub's cache")
    return Path(file).parent


def test_first_users_build_one_graph_from_a_named_folder(weights_folder, tmp_path, monkeypatch):
    picture = photograph(1, 0)
    expected = model().tokens(picture, 64).patches
    monkeypatch.setenv("WILDPRINT_CACHE", str(tmp_path))
    with ThreadPoolExecutor(3) as pool:
        models = list(pool.map(dinov2.Dinov2, [weights_folder] * 3))
    assert all(np.array_equal(each.tokens(picture, 64).patches, expected) for each in models)
    assert len(list(tmp_path.glob("*.onnx"))) == 1


def test_integers_agree_with_floating_point(weights_folder, tmp_path, monkeypatch):
    inputs = dinov2.graph_inputs(photograph(1, 0), 192)
    monkeypatch.setenv("WILDPRINT_CACHE", str(tmp_path))
    exact = runtime.open_session(dinov2.cached_graph(weights_folder, quantised=False)).run(None, inputs)[0][0, 1:]
    quick = model().tokens(photograph(1, 0), 192).patches.reshape(exact.shape)
    cosines = (exact * quick).sum(axis=1) / np.linalg.norm(exact, axis=1) / np.linalg.norm(quick, axis=1)
    assert cosines.mean() > 0.98


def test_a_damaged_cache_is_rebuilt(weights_folder, tmp_path, monkeypatch):
    model()
    monkeypatch.setenv("WILDPRINT_CACHE", str(tmp_path))
    graph = dinov2.cached_graph(weights_folder, quantised=True)
    graph.write_bytes(graph.read_bytes()[:1000])
    assert dinov2.Dinov2(weights_folder).tokens(photograph(1, 0), 16).summary.shape == (384,)


def test_a_cached_graph_needs_neither_the_hub_nor_onnx():
    model()
    result = python(LOAD + "; import sys; print({'onnx', 'huggingface_hub', 'torch'} & set(sys.modules))")
    assert result.stdout.strip() == "set()"


def test_offline_with_no_model_offers_the_fast_profile(tmp_path):
    result = python(LOAD, WILDPRINT_CACHE=str(tmp_path), HF_HUB_CACHE=str(tmp_path), HF_HUB_OFFLINE="1")
    assert "WildprintError: cannot fetch" in result.stderr.splitlines()[-1]
    assert "--profile fast" in result.stderr.splitlines()[-1]


@pytest.mark.parametrize(("content", "cause"), [(None, "holds no model.safetensors"), (b"other", "is not facebook")])
def test_a_wrong_folder_is_named(tmp_path, monkeypatch, content, cause):
    monkeypatch.setenv("WILDPRINT_CACHE", str(tmp_path / "cache"))
    if content:
        (tmp_path / dinov2.WEIGHTS_FILE).write_bytes(content)
    with pytest.raises(WildprintError, match=f"{cause}.*--profile fast"):
        dinov2.Dinov2(tmp_path)
    assert not list((tmp_path / "cache").glob("*.onnx"))


@given(st.integers(1, 1500), st.integers(1, 1500))
def test_any_shape_costs_about_the_patches_asked_for(height, width):
    inputs = dinov2.graph_inputs(np.zeros((height, width, 3), np.uint8), 192)
    assert len(inputs["patches"]) == len(inputs["rows"]) * len(inputs["columns"]) == pytest.approx(192, abs=15)
