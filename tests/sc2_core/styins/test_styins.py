import math

import pytest
import torch
from torch.autograd.functional import jacobian
from torch.distributions import Normal

from sc2_core.styins.discriminator import SpectralLinear
from sc2_core.styins.flow import Flow
from sc2_core.styins.losses import LossSettings, supervised
from sc2_core.styins.style import Gaussian, StyleEncoder


def strong(module):
    """A new flow is close to the identity, where a wrong mask would hardly show."""
    with torch.no_grad():
        for parameter in module.parameters():
            parameter.mul_(2)
    return module


def test_the_flows_log_determinant_is_autograds():
    flow, latent, condition = strong(Flow(6, 6)).double(), *torch.randn(2, 1, 6).double()
    matrix = jacobian(lambda z: flow(z[None], condition)[0][0], latent[0])
    assert matrix.triu(1).abs().sum() > 0.01 < matrix.tril(-1).abs().sum()
    assert flow(latent, condition)[1].item() == pytest.approx(matrix.slogdet().logabsdet.item(), abs=1e-9)


def test_the_inverse_undoes_the_flow():
    flow, latent, condition = strong(Flow(6, 4)).double(), *torch.randn(2, 3, 6).double()
    torch.testing.assert_close(flow.inverse(flow(latent, condition)[0], condition), latent, atol=1e-3, rtol=0)


def test_the_gaussian_is_the_instances_mean_and_unbiased_variance():
    base = Gaussian.of(torch.tensor([[[1.0], [2.0], [6.0]]]))
    assert (base.mean.item(), base.deviation.item()) == pytest.approx((3, math.sqrt(7)), abs=1e-4)


def test_a_samples_density_follows_the_change_of_variables():
    encoder, base, noise = StyleEncoder(4, 4, 3), Gaussian.of(torch.randn(1, 10, 4)), torch.randn(1, 4)
    latent, density = encoder.sample(base, noise)
    matrix = jacobian(lambda e: encoder.sample(base, e[None])[0][0], noise[0])
    expected = (Normal(0, 1).log_prob(noise).sum() - matrix.slogdet().logabsdet).item()
    assert density.item() == pytest.approx(expected, abs=1e-4)
    assert encoder.log_density(base, latent).item() == pytest.approx(expected, abs=1e-3)


def test_a_spectral_layer_stretches_by_one_at_most():
    layer = strong(SpectralLinear(9, 4))
    assert torch.linalg.svdvals(jacobian(layer, torch.zeros(9)))[0].item() == pytest.approx(1, abs=1e-5)


def test_equation_14():
    terms = torch.tensor([2.0, 0.5, 3.0])
    assert supervised(*terms, LossSettings(posterior_weight=2, prior_weight=10)).item() == 35
