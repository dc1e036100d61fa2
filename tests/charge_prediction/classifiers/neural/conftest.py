import pytest
import torch
from safetensors.torch import save_file

CHARACTERS = [chr(point) for point in range(0x4E00, 0x4E00 + 200)]


@pytest.fixture(scope="session")
def embeddings(tmp_path_factory):
    """The two files of a BERT that the compact encoder reads, for the first 200 Chinese characters."""
    folder = tmp_path_factory.mktemp("embeddings")
    (folder / "vocab.txt").write_text("\n".join(["[PAD]", *CHARACTERS]), encoding="utf-8")
    vectors = torch.randn(201, 96, generator=torch.Generator().manual_seed(0))
    vectors[2] = vectors[1]
    save_file({"bert.embeddings.word_embeddings.weight": vectors}, folder / "model.safetensors")
    return str(folder)


@pytest.fixture(scope="session")
def elements(tmp_path_factory):
    """Model-written, for two of the three charges of `facts`."""
    path = tmp_path_factory.mktemp("elements") / "elements.txt"
    lines = ["盗窃罪&秘密窃取财物。&一般主体&故意&财产&偷走财物", "诈骗罪&虚构事实。&一般主体&故意&财产&骗取财物"]
    path.write_text("\r\n".join(lines), encoding="gb18030")
    return path
