import re
import shlex
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest

from augment import Rewriter
from augment.run import SAMPLE

ROOT = Path(__file__).parent.parent
ENGLISH, CHINESE = ((ROOT / name).read_text("utf-8") for name in ("README.md", "README.zh.md"))


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page, re.MULTILINE | re.DOTALL)


def commands(page):
    return [shlex.split(line, comments=True) for block in blocks(page, "sh") for line in block.splitlines()]


def quotations(page):
    return re.findall(r"^> (.*)", page, re.MULTILINE)


def test_the_commands_run_and_name_the_charge(tmp_path):
    for name, sample in ("court", SAMPLE.plls), ("lay", SAMPLE.lay), ("test", SAMPLE.test):
        shutil.copy(sample, tmp_path / f"{name}.jsonl")
    for program, *arguments in commands(ENGLISH):
        if program != "make":
            command = [Path(sysconfig.get_path("scripts"), program), *arguments]
            printed = subprocess.run(command, cwd=tmp_path, check=True, stdout=subprocess.PIPE).stdout.decode()
    assert printed.split("\t")[1].startswith("危险驾驶")


def test_the_python_example_rewords_and_keeps_the_facts(capsys):
    [code] = blocks(ENGLISH, "python")
    exec(code, {})
    printed = capsys.readouterr().out
    assert re.search("王某.*李某.*3000元", printed) and "窃得" not in printed


def test_the_quoted_rewrite_is_the_bundled_models():
    source, rewrite = quotations(ENGLISH)
    assert Rewriter()(source) == rewrite


def test_both_readmes_have_the_same_examples_and_figures():
    def content(page):
        return commands(page), blocks(page, "python"), quotations(page), re.findall(r"0\.\d{3}", page)

    assert content(CHINESE) == content(ENGLISH)


@pytest.mark.parametrize("page", sorted([*ROOT.glob("README*.md"), *ROOT.glob("docs/*.md")]), ids=lambda p: p.name)
def test_every_link_leads_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
