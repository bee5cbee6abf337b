"""The converter's stand-in for a half-pixel resize. It needs the training environment."""

import numpy as np
import pytest

torch = pytest.importorskip("torch")
pytest.importorskip("tensorflow")


def test_it_equals_the_resize_that_the_network_was_trained_with_up_to_its_borders():
    from tools.convert.quantize import _doubled_about_centres

    cells = np.random.default_rng(0).normal(size=(1, 6, 8, 5)).astype(np.float32)
    resize = torch.nn.Upsample(scale_factor=2, mode="bilinear")
    trained = resize(torch.from_numpy(cells).permute(0, 3, 1, 2)).permute(0, 2, 3, 1)
    assert np.abs(_doubled_about_centres(cells).numpy() - trained.numpy()).max() < 1e-6
