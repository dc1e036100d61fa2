import json
import re

import numpy as np
import pytest

from augment.report.inspection import mapped


def test_the_page_shades_every_token_and_maps_every_text(augment, tmp_path):
    texts = ["经审理查明：被告人王某窃得500元。", "<script>alert(1)</script>"]
    (tmp_path / "in.jsonl").write_text("".join(json.dumps({"id": "<i>", "text": text}) + "\n" for text in texts))
    assert augment("inspect", tmp_path / "in.jsonl", "--out", tmp_path / "page.html") == 0
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    tokens = re.findall(r'--style: (\d+)" title="style ([\d.]+), content ([\d.]+)[^>]*>([^<]*)<', page)
    assert [token[3] for token in tokens[:7]] == [*"被告人", "王某", *"窃得", "500元"]
    assert all(float(style) + float(content) == pytest.approx(1, abs=0.0011) for _, style, content, _ in tokens)
    shades = [shade for _, shade in sorted((float(style), int(shade)) for shade, style, *_ in tokens)]
    assert shades[0] == 0 and shades[-1] >= 99
    assert page.count("<rect") == 6 and "<script" not in page and "<i>" not in page


def test_the_map_keeps_apart_what_is_apart():
    vectors = np.random.default_rng(0).normal(size=(3, 10, 8)) + 50 * np.eye(3, 8)[:, None]
    places = mapped(vectors, 0)
    nearest = np.linalg.norm(places[:, :, None] - places.mean(1), axis=-1).argmin(-1)
    assert (nearest == np.arange(3)[:, None]).all() and (places.min(), places.max()) == (0, 1)


def test_another_engine_has_no_shares(augment, tiny_model, tmp_path, capsys):
    (tmp_path / "in.txt").write_text("他偷了钱。", encoding="utf-8")
    assert augment("inspect", tmp_path / "in.txt", "--model", tiny_model("stylelm"), "--out", tmp_path / "p.html") == 2
    assert "only SC2" in capsys.readouterr().err and not (tmp_path / "p.html").exists()
