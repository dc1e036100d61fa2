"""Patterns for sums, quantities, times and other numbers.

Every repeat is bounded or possessive, and `NUMBER` takes any run of digits that the others refuse, so a scan is linear.
"""

DIGITS = "0-9０-９"
MASKS = "×XxＸｘ*＊"
CHINESE_DIGITS = "〇零一二两三四五六七八九十壹贰叁肆伍陆柒捌玖拾"
PROVINCES = "京津沪渝冀豫云辽黑湘皖鲁新苏浙赣鄂桂甘晋蒙陕吉闽贵粤青藏川宁琼"
LETTERS = "A-Za-zＡ-Ｚａ-ｚ"

_D = f"[{DIGITS}]"
_PAUSE = r"(?![^\W_])"
_TO = "[至到\\-－—~～]"

ARABIC = f"{_D}++(?:[,，]{_D}{{3}}(?![{DIGITS}年]))*+(?:[.．]{_D}++)?+"
_SCALED = f"{ARABIC}(?:[余多]?(?:[十百千]?[万亿]|百|千(?![克米瓦伏]))(?:{_D}{{1,4}}+[千百]?)?)?"
# The 一 of 统一, 万一 and their like belongs to the word before it.
_CHINESE = (
    "(?:(?<![统唯同之逐单专划万])一|[二两三四五六七八九十]|[几数上](?=[十百千万])|[壹贰叁肆伍陆柒捌玖拾](?=[拾佰仟万元圆])|零点)"
    f"(?:[{CHINESE_DIGITS}百佰仟万亿几]|千(?![克米瓦伏])|点(?=[零一二三四五六七八九])|[余多](?=[万亿])){{0,20}}"
)
_VALUE = f"(?:{_SCALED}|{_CHINESE})"

ABOUT = "(?:大约|大概|将近|接近|(?<![合邀相预条违签契制节纽履解毁续公特])约|(?<![附靠最就临邻亲远逼贴走])近)"
_MORE = "[余多来]?"
AROUND = f"(?:左右(?![手脚腿眼臂侧两])|以上(?!事实|证据|共计|合计)|以下(?!简称)|[多余许](?:{_PAUSE}|(?=[的钱后前])))"

CURRENCY = "(?:[美港欧日韩澳加]元|[港台缅泰]币|美金|英镑|卢布|泰铢|元(?![旦月宵件])|圆|块钱|[毛角分]钱)"
# An anonymiser that took 元 for a given name left 500万某, 117万1某 and 300余某.
_DAMAGED = f"(?:(?<=[万亿余])|(?<={_D}{{3}})){_D}?某(?!某)"
_CHANGE = f"(?:[{DIGITS}一二三四五六七八九]角(?:[{DIGITS}一二三四五六七八九]分)?)?"

_MEASURES = (
    "平方公里|平方厘米|平方米|立方米|平方|立方|平米|公斤|千克|毫克|公里|千米|厘米|毫米|公分|公顷|毫升|千瓦时?|千伏|"
    "个?半?小时|分钟|秒钟?|个多?月|个?星期|周岁|周年|人次|[克吨斤亩米岁天倍级]|年半?|[㎡%％‰℃]|"
    f"(?i:mg|kg|ml|cm|mm|km|g|m)[2²3³]?(?![{LETTERS}{DIGITS}])"
)
_COUNTERS = (
    "支(?![队付行])|[个名辆份台只件株枚瓶粒盒箱套袋棵根颗把笔位罐桶捆页杯筒匹艘卷册封则项批层间栋幢片宗场种类户条拳脚刀枪棍]|"
    "人(?!民)|次(?!性)|部(?![分门队])|家(?![人中里属])|处(?![理罚于])|本(?![院案人市正])|小[包袋瓶块]|巴掌"
    f"|耳光|[张周包段](?!{_D}?某)"
)
# After 一 these make an adverb or an idiom: 一起, 一块, 一度, 一头.
_COUNTERS_OF_MANY = "[起块度对双组盘节笼]|头(?![面部顶])|发(?![现生送放动给票])|升(?!级)|寸"
_UNIT = f"(?:{_MEASURES}|{_COUNTERS}|(?<!一)(?:{_COUNTERS_OF_MANY})|(?<=[十百]一)起|块(?![儿去来])(?=[^\\W_]))"
_RATE = f"(?:[/／](?:{_D}{{0,4}}+(?i:ml|l|h|kg)|{_D}{{0,4}}+(?:{_MEASURES}|{_COUNTERS}|月|日)))?"
_OR = f"(?:{_TO}|(?<={_D})(?<!{_D}{{2}})、(?={_D}(?!{_D}))|(?<=[一二两三四五六七八])、(?=[二两三四五六七八九]))"

MONEY = (
    f"{ABOUT}?(?:(?:RMB|[￥¥$])(?:{_SCALED}){_MORE}元?"
    f"|(?:{_VALUE}(?:元?{_TO}{_VALUE}|{_OR}{_VALUE})?|[百千万](?=余?元))"
    f"{_MORE}(?:{CURRENCY}{_CHANGE}|{_DAMAGED}|块(?:{_PAUSE}|(?=的))|(?=人民币)|(?<=[万亿])(?![余多]?{_UNIT}"
    f"|[{DIGITS}一]))"
    f"|{_VALUE}[余多](?<=[万亿].)(?!{_UNIT}))"
    f"{_RATE}{AROUND}?"
)
QUANTITY = (
    f"{ABOUT}?(?:百分之{_VALUE}|[二三四五六七八九十]分之[一二三四五六七八九]|半(?:个?小时|个多?月|[年斤克吨亩])"
    f"|第?{_VALUE}(?:{_OR}{_VALUE})?{_MORE}{_UNIT}(?:{_TO}{_VALUE}{_MORE}{_UNIT})?){_RATE}{AROUND}?"
)

_SMALL = f"(?:{_D}{{1,2}}|[二三]?十[一二三四五六七八九]?|[零一二两三四五六七八九])"
_SMALLS = f"{_SMALL}(?:(?:{_TO}|、){_SMALL}|(?<=[一二三四五六七八])[二三四五六七八九])?"
_HIDDEN = f"[{MASKS}某]{{1,2}}"
_YEAR = (
    f"(?:(?:[12１２][{DIGITS}{MASKS}]{{3}}(?:(?:{_TO}|、){_D}{{4}})?|[一二][〇○ＯO0零一二三四五六七八九]{{3}})年"
    f"|(?:{_D}{{2}}|[{MASKS}]{{2,4}})年(?=(?:{_SMALL}|{_HIDDEN})月)"
    "|(?<![合共不相应每多过失如])(?!(?<=至)今)[同当次翌去今]年(?![龄满仅轻])"
    f"|[该前本上]年(?={_SMALL}月))"
    "(?:度|年?[初底末]|[上下]半年|[春夏秋冬][天季]|春节(?:前后|期间|前|后)?)?"
)
_PART_OF_MONTH = "份?(?:[初底末]|[上中下]旬)?"
_MONTH = (
    f"(?:(?:农历)?(?:{_SMALLS}|[元正腊])月|(?<![合共不相应每])[同当次]月"
    f"|[本该上](?=月{_SMALL}[日号])月){_PART_OF_MONTH}"
)
_DAY = (
    f"(?:{_D}{{1,2}}(?:(?:{_TO}|、){_D}{{1,2}})?日"
    "|(?<![合共不相应每多其再如])(?!(?<=至)今)[次当同翌昨今][日天晚夜](?![常期])|第[二三]天)"
)
_DAY_OF_MONTH = f"(?:(?:{_SMALLS}|{_HIDDEN})[日号]|的?(?:某一?|一)[天日晚])"
_PERIOD = (
    "(?:凌晨|清晨|早晨|早上|上午|中午|下午|傍晚|晚上|晚间|夜间|夜里|深夜|半夜|[晚夜](?![饭餐班宵市总店])"
    "|早(?=[0-9]{1,2}[时点]))"
)
_MINUTES = (
    f"(?:(?:{_D}{{1,2}}|[零二三四五]?十?[一二三四五六七八九十])[多余]?分(?:{_D}{{1,2}}秒)?"
    f"|{_D}{{2}}(?![{DIGITS}])(?:{_PAUSE}|(?=[许左]))|半|整)?"
)
_DIAL = f"{_D}{{1,2}}[:：][0-5]{_D}(?:[:：][0-5]{_D})?(?!{_D})分?"
_CLOCK = f"(?:{_SMALLS}[时点]{_MINUTES}多?钟?|{_DIAL})"
# Alone, 一时 and 一点 are no times; Chinese numerals need a sign that a clock is meant.
_LONE_CLOCK = f"(?={_D}|{_SMALL}[时点](?:[许钟半]|左右|{_SMALL}分)|[零十][一二]?时){_CLOCK}"
_HOUR = f"(?:{_PERIOD}{{1,2}}(?:约?{_CLOCK})?|约?{_LONE_CLOCK})"
_IN_MONTH = f"(?:{_DAY_OF_MONTH})?{_HOUR}?"
_MOMENT = (
    f"(?:{_YEAR}(?:(?:{_MONTH}|{_HIDDEN}月){_IN_MONTH}|的?(?:某一?|一)[天日]{_HOUR}?)?|{_MONTH}{_IN_MONTH}"
    f"|{_DAY}{_HOUR}?"
    f"|[12]{_D}{{3}}[-/.]{_D}{{1,2}}[-/.]{_D}{{1,2}}(?!{_D})(?: ?{_DIAL})?|{_PERIOD}约?{_CLOCK}|{_LONE_CLOCK})"
    "(?:许(?![某多可诺])|左右|前后)?"
)
TIME = f"{ABOUT}?{_MOMENT}(?:{_TO}{_MOMENT})?"

LIST_NUMBER = f"{_D}{{1,2}}[.．](?=(?:19|20){_D}{{2}}年)"
_CODE = f"[{LETTERS}{DIGITS}{MASKS}]"
NUMBER = (
    f"(?:[{PROVINCES}][A-ZＡ-Ｚ][·\\-]?[A-ZＡ-Ｚ{DIGITS}{MASKS}]{{4}}"
    f"|(?<![{LETTERS}])[{LETTERS}]++[\\-－×*＊]*+{_D}|{ARABIC})"
    f"(?:{_CODE}|[.．\\-－/](?=[{LETTERS}{DIGITS}])(?!(?:19|20){_D}{{2}}年))*+(?:号(?![码牌]))?"
)

# What any of the patterns can begin with; testing it first spares most characters the alternatives.
FIRST = (
    f"{DIGITS}{LETTERS}{MASKS}{CHINESE_DIGITS}{PROVINCES}￥¥$百千万几数上半第大将接约近"
    "同当次翌去今该前本农元正腊昨凌清早中下傍晚夜深"
)
