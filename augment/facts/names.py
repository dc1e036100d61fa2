"""Patterns for the names of parties, masked (张某某, 李×) or in full (被告人张伟)."""

from augment.facts.numerals import DIGITS, LETTERS, MASKS

# Seldom the last character of another word, so a mask after one makes a name.
_SURNAMES = (
    "王李张刘陈杨黄吴赵胡徐朱孙郭何郑邓罗谢唐彭曹梁肖宋冯韩蔡董丁蒋袁汪卢杜贾沈吕潘姜邹魏崔谭邱侯秦姚熊贺雷廖薛黎尹闫陶葛"
    "俞邵孟汤覃韦巩聂岳龚倪邢乔郝傅樊翟庞赖柯祁靳耿阮殷詹骆霍牟瞿蒲裴翁滕阎娄奚褚喻邬鲍窦岑胥虞甄敖缪晏闵佟谌戚鄢鞠寇苟"
    "邝冼邸姬裘狄匡佘晁贠刁巫阚阙芮栾卞庾蔺庹隋邰臧翦嵇雒禚逯仝冉萧蒯昝郜亓卜綦訾郗"
)
# Also the ends of ordinary words and places (位于某区, 浙江某公司), so what follows decides.
_WORD_SURNAMES = (
    "周林高马曾许苏叶范田于金程任余钟方陆康江石付白严夏戴向毛安龙段温齐施文史解洪武钱欧顾常代孔伍莫兰申易符关曲章游盛梅鲁庄"
    "牛苗颜童辛管柳尚舒单包华左涂屠甘项席柴祝季宁乐尤凌蒙毕艾蓝麻池卫古连谷沙边郎焦纪卓司荣屈仇吉麦桂丘费宣慕仲荆迟郁宗党"
    "封农宫冷景穆米粟栗饶惠伊糜丛芦戈柏漆简廉候巴揭鹿豆浦巢皮桑卿冀禹厉雍楚檀茹万阿"
)
# Far more often ordinary words: a name only after a role word or in a list.
_RARE_SURNAMES = "成路时应原从那门南阳海国车房楼查支相都和全平明云山东位道回德官盖井占谈来花商初班师修丰隆满居帅区普"
_COMPOUND = "欧阳|司马|上官|诸葛|皇甫|司徒|令狐|夏侯|慕容|尉迟|长孙|宇文|端木|申屠|公孙|轩辕|呼延|闻人"
_ROLES = (
    "被告人",
    "被害人",
    "上诉人",
    "嫌疑人",
    "受害人",
    "同案人",
    "同案犯",
    "自诉人",
    "申诉人",
    "证人",
    "被告",
    "原告",
    "罪犯",
    "男子",
    "女子",
)
_AFTER_ROLE = "(?:" + "|".join(f"(?<={role})" for role in _ROLES) + ")"

_PLACE = (
    "[省市区县镇乡村街巷厂店校局]|[地处路](?![过经上理方罚])|[年月日天晚](?!某)|某?(?:公司|银行|小区|酒店|宾馆|医院|学校|大学|中学|小学|"
    "单位|网吧|超市|商场|工地|工厂|饭店|旅[馆店社]|大厦|广场|网站|平台|部队|高校|企业|派出所|出租|品牌|有限|科技|会所|酒吧|部门)"
    "|[些种]|个(?!人)|人(?!民币|身)|一(?![起直同行家伙次拳脚刀巴部辆案方])"
)

# Characters of given names. One that begins a common word is listed again below with what may not follow it.
_GIVEN = (
    "伟芳娜敏静丽强磊军洋勇艳杰娟涛明超秀霞平刚桂英华玉萍红玲芬燕彬斌辉鹏飞波宇浩凯健俊帆帅旭宁龙林欣婷雪琳晶颖倩莉慧莹梅兰凤"
    "琴珍云莲荣峰锋雄松祥文武国海江涵鑫磊亮东良德忠志义礼智仁才福禄寿喜贵富财春夏秋冬生永庆建新金银宝玮炜翔豪聪权贤楠姣珠翠"
    "君奎堂恩泉青汉民元山光兴昌盛胜顺康安成利坤乾栋梁柱根森彪虎豹兵毅刚晖晓小洪宏鸿瑞祺琪琦璐瑶瑜琼菊荷蓉薇芝芹花香娥娇媛妮"
    "丹霖雷雨露佳嘉怡悦晨曦昊轩航博哲思诚恒远振震泽润清源滨淑惠美爱月凡立家学世少子天一正中大友有发锦耀煌灿焕铭钢铁锐钧侨"
)
_BEGINS_A_WORD = (
    "明[知确显白示天]|强[行迫奸制拉拿令暴吻占]|超[速载过越出市范]|平[时日常均台板]|利[用益息润诱]|安[排装全置放徽抚]|成[功立为了年交]|"
    "生[产活前气意病日命育殖长于]|建[立设造议房筑行]|金[额项戒手耳钱属色首融]|银[行色联]|红[色包]|华为|海洛|文[化件书字]|飞[车快]|"
    "清[楚点理醒退偿洗除]|新[购建买的]|国[家有土内籍]|民[事警间房]|光[盘碟]|财[物产务]|宝马|权[利益限]|松[开手]|东[西侧边莞]|"
    "顺[手利便势着路]|健康|军[人官用]|云南|江[苏西]|山[东西上林场]|林[地木权业场]|花[费了钱光去掉]|香[烟港]|立[即刻案马下]|"
    "学[习校生会]|正[在常当式准要好面]|天[津然]|少[量女年数]|小[区腿便孩时心型轿车学腹指手]|大[量腿声约学门额骂吵肆喊部概]|"
    "美[元金容]|爱人|月[工薪息]|远[离程]|思想|恒大|武[汉器]|永[久远]|春节|喜欢|贵[州重]|义务|礼[金品]|智[力能]|铁[棍管锹]|"
    "钢[管筋材]|根[据本]|汉族|青[岛年]|元旦|福[建利]|良好|亮[出明]|富[有余]|雨[伞衣]|露出|航[空班]|源于|诚[信恳]|胜诉|锐器|堂[哥弟兄姐妹]"
)
# These open too many words to end a name; they may stand in the middle of one (张家明).
_NEVER_LAST = "家子一中有发才大小正天少立学月友爱新世花思"
_LAST = f"(?!{_BEGINS_A_WORD})[{''.join(sorted(set(_GIVEN) - set(_NEVER_LAST)))}]"
# Before an enumeration comma or a bracket, nearly any character is the end of the name.
_LISTED = (
    "(?![等家处的后时前人款钱车手称说打伤死亡案方住店厂部内外上下某借送给和与及为是系妻父母子女买卖一二两三])"
    "[一-鿿](?=[、（(])"
)

_D = f"[{DIGITS}]"
_SERIAL = (
    f"(?:(?:[1-9１-９]|{_D}{{2}}(?![次个名克岁部台张条年月日时]))(?![{DIGITS}万千百亿元余]|[.．]{_D}"
    f"|[,，]{_D}{{3}}|[年月]{_D}|多[万元]))"
)
_STEM = "(?:(?!甲基|甲板|乙醇|丙烷|辛苦|丁某|辛某|己方|己有)[甲乙丙丁戊己庚辛壬癸])"
_ANY_SURNAME = f"[{_SURNAMES}{_WORD_SURNAMES}]"
_NO_NEW_NAME = f"(?!{_ANY_SURNAME}{_D}?[某×])"
_TAIL = (
    f"(?:{_STEM}{_SERIAL}?|{_SERIAL}(?:某|{_STEM})?|[A-Z](?![{LETTERS}{DIGITS}])"
    f"|(?<!某某){_NO_NEW_NAME}(?:{_LAST}|{_LISTED}))?"
)
_SIGNS = f"[{MASKS}]{{1,3}}+(?![{MASKS}{LETTERS}])"
_SOMEONE = f"{_D}{{0,2}}某{{1,3}}+"

# 从周某处 is a party's place, where 位于某处 and 树林某处 are just places.
_SELDOM_A_WORD_END = (
    "(?:[曾许叶范钟戴毛温伍莫马]|(?<![本上下一四])周|(?<![树山竹桂吉森园榆玉])林|(?<![提最])高|(?<!江)苏|(?<![农稻莆福盐])田|"
    "(?<![其剩业])余|(?<!大)陆|(?<![路地河阶])段)"
)

MASKED_NAME = (
    f"(?:(?:{_COMPOUND}|[{_SURNAMES}])(?:{_SOMEONE}|{_D}?{_SIGNS}|[{_GIVEN}]某{{1,2}}+(?!{_PLACE}))"
    f"|[{_WORD_SURNAMES}](?<![旁路河江海周]边)(?:{_SOMEONE}(?!{_PLACE}))"
    f"|{_SELDOM_A_WORD_END}{_SOMEONE}(?=[处地路个人一])"
    f"|(?<![一-鿿])[{_RARE_SURNAMES}](?<![和从])(?:{_SOMEONE}(?!{_PLACE}))"
    f"|[周林高马曾许苏叶范田余钟陆戴毛龙段温伍莫]{_SIGNS}(?![罪{DIGITS}]|{_PLACE})"
    f"){_TAIL}"
)
ROLE_NAME = (
    f"{_AFTER_ROLE}(?:[{_WORD_SURNAMES}](?<![于向任]){_SIGNS}|[于向任]{_SIGNS}(?!{_PLACE})"
    f"|(?![在的与及以是系为将被把对给到至用等人某于向和从])[一-鿿]{_SOMEONE}|[和从]{_SOMEONE}(?!{_PLACE})){_TAIL}"
)
FULL_NAME = (
    f"{_AFTER_ROLE}(?:{_COMPOUND}|[{_SURNAMES}周林高马曾许苏叶范田程余钟陆江石夏戴毛龙段温齐])"
    f"(?:[{_GIVEN}](?<!明(?=知)){_LAST}|{_LAST})(?![某{MASKS}])"
)

# What a name can begin with, where no role word stands before it.
FIRST = _SURNAMES + _WORD_SURNAMES + _RARE_SURNAMES + "上诸皇令尉长宇端公轩呼闻"
ROLE_ENDS = "".join(sorted({role[-1] for role in _ROLES}))
