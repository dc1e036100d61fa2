import pytest

from charge_prediction.data.record import Record

# Model-written.
_FACTS = {
    "盗窃": ["张某在商场偷走一部手机。", "李某撬锁入室，偷走现金。", "王某趁人不备偷走电动车。"],
    "诈骗": ["赵某冒充客服，骗取转账。", "钱某虚构项目骗取投资款。", "孙某谎称能办工作，骗取好处费。"],
    "危险驾驶": ["周某醉酒驾驶轿车被查获。", "吴某醉酒后驾驶摩托车。", "郑某醉酒驾驶货车，血液酒精超标。"],
}


@pytest.fixture(scope="session")
def facts():
    return [
        Record(id=f"{charge}{number}", text=text, charges=[charge])
        for charge, texts in _FACTS.items()
        for number, text in enumerate(texts)
    ]
