"""Telling talk about a poem from verse."""

import re

from .characters import fold


def any_of(words: str) -> str:
    return f"(?:{'|'.join(words.split())})"


# Talk about a poem, which no poem holds. Traditional text is folded before it is searched.
_SURE_PROSE = any_of(
    "这首 本词 全词 该词 词林正韵 平水韵 [平仄]声韵 [上下]阕 以下是 下面是 如下: 为您 我[填写作]的 "
    "如[需有]修改 (?<![^,.!\n])(?:好的|当然可以|没问题)[,.!。~，！] 请告诉我"
)
# Each may stand in a poem, but seldom two in one row: first a chat's words, then a preface's.
_LIKELY_PROSE = any_of(
    "(?<![端怎真])的(?![的皪历]) 您 ^请 这是 希望 如果 如需 需要 可以 喜欢 满意 修改 调整 要求 指正 通过 "
    "以及 一首 主题 作者 词[人中牌谱] 格律 平仄 押韵 韵脚 [上下]片 [起首末结]句 创作 意象 表达 描[写绘] "
    "抒发 化用 ^.{0,2}[甲乙丙丁戊己庚辛壬癸][子丑寅卯辰巳午未申酉戌亥] [作赋书填][此是] 此[词篇曲解阕调] "
    "[因遂乃][作赋度] [次用和].{0,4}韵 兼[怀寄呈简] 以[记寄赠纪] [正二三四五六七八九十]月.{1,3}日 "
    "[予余][与过以既尝]"
)
_PROSE_WORDS = re.compile(f"({_SURE_PROSE})|{_LIKELY_PROSE}")
SURE = 100


def prose_signs(text: str) -> int:
    return sum(SURE if match[1] else 1 for match in _PROSE_WORDS.finditer(fold(text)))
