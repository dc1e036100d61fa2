from math import log

import pytest
import torch
from torch import tensor

from charge_prediction.classifiers.methods.cecp import actor_critic_loss
from charge_prediction.classifiers.methods.dage import dage_loss
from charge_prediction.classifiers.methods.dlccp import alignment_loss, separation_loss
from charge_prediction.classifiers.methods.dsne import dsne_loss
from charge_prediction.classifiers.methods.elements import element_match
from charge_prediction.classifiers.methods.fada import (
    FadaNetwork,
    FadaSettings,
    confusion_loss,
    discrimination_loss,
    pair_groups,
)
from charge_prediction.classifiers.methods.fewshot import attribute_loss
from charge_prediction.classifiers.neural.compact import CompactEncoder

# Court texts at 0 and 1 (charge 0) and at 3 (charge 1); lay texts at 2 (charge 0) and at 5 (charge 1).
# Their squared distances are 4, 1, 1 and 25, 16, 4.
POINTS = tensor([[0.0], [1], [3], [2], [5]]), tensor([0, 0, 1, 0, 1]), tensor([False, False, False, True, True])


def test_dsne_sets_the_farthest_of_a_charge_against_the_nearest_of_another():
    assert dsne_loss(*POINTS, margin=1) == ((4 - 1 + 1) + 0) / 2
    assert dsne_loss(*POINTS, margin=13) == ((4 - 1 + 13) + (4 - 16 + 13)) / 2


def test_dage_is_a_ratio_of_distances_across_styles():
    assert dage_loss(*POINTS).item() == pytest.approx((4 + 1 + 4) / (1 + 25 + 16))


def test_fada_has_four_groups():
    found = {(a, b): group for a, b, group in torch.stack(pair_groups(*POINTS[1:]), dim=1).tolist()}
    assert [found[0, other] for other in (1, 3, 2, 4)] == [0, 1, 2, 3]
    assert len(found) == 3 * 4


def test_fada_losses():
    logits, groups = tensor([[0.4, 0.3, 0.2, 0.1]] * 5).log(), tensor([0, 1, 2, 3, 3])
    assert discrimination_loss(logits, groups).item() == pytest.approx(-log(0.4 * 0.3 * 0.2 * 0.1) / 4)
    assert confusion_loss(logits, groups).item() == pytest.approx(-log(0.4) - log(0.2))


def test_confusion_trains_the_encoder_alone_and_discrimination_never_does():
    network = FadaNetwork(CompactEncoder(1, 8), 2, FadaSettings(width=8))
    vectors = torch.eye(8)[:5].requires_grad_()
    wanted = [vectors, network.discriminator[0].weight]
    early, late = (
        torch.autograd.grad(network.adaptation(vectors, *POINTS[1:], at), wanted, allow_unused=True) for at in (0, 1)
    )
    assert early[0] is None and late[0].any()
    assert torch.equal(early[1], late[1])


def test_an_open_attribute_costs_nothing():
    logits = tensor([[log(3), log(3), 9]])
    assert attribute_loss(logits, tensor([[1, 0, -1]])).item() == pytest.approx(-(log(0.75) + log(0.25)) / 2)
    assert attribute_loss(logits, tensor([[-1, -1, -1]])) == 0


def test_the_actor_follows_the_advantage_and_the_critic_the_reward():
    picks, values = tensor([[-1.0, -2]], requires_grad=True), tensor([[0.25, 1]], requires_grad=True)
    loss = actor_critic_loss(picks, values, tensor([0.75]))
    loss.backward()
    assert loss == ((0.25 + 0.5) + (0.0625 - 0.5)) / 2
    assert picks.grad.tolist() == [[-0.25, 0.125]]
    assert values.grad.tolist() == [[-0.5, 0.25]]


def test_evidence_meets_the_like_element_of_each_charge():
    evidence, elements = tensor([[[3.0, 4], [0, 2]]]), tensor([[[1.0, 0], [1, 0]], [[0, 1], [0, -1]]])
    torch.testing.assert_close(element_match(evidence, elements), tensor([[[0.6, 0], [0.8, -1]]]))


def test_the_losses_after_dlccp():
    content, style = tensor([[1.0, 1], [1, -1], [3, 1], [3, -1]]), tensor([[0.0], [0], [5], [5]])
    assert separation_loss(content, style).item() == pytest.approx((1 + 0) / 2)
    # The lay text agrees with its charge's court text on one element, and is at right angles on the other.
    evidence = tensor([[[1.0, 0], [1, 0]], [[-1, 0], [-1, 0]], [[2, 0], [0, 3]]])
    assert alignment_loss(evidence, tensor([0, 1, 0]), tensor([False, False, True])).item() == pytest.approx(2 / 2)
