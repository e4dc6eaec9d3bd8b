"""Poems for the tests of repair, originality and the embedded judge."""

RUMENGLING = "昨夜雨疏风骤，浓睡不消残酒。试问卷帘人，却道海棠依旧。知否，知否？应是绿肥红瘦。"  # 李清照
HUANXISHA = (  # 晏殊
    "一曲新词酒一杯，去年天气旧亭台。夕阳西下几时回？\n无可奈何花落去，似曾相识燕归来。小园香径独徘徊。"
)
YONGMEI = (  # 陆游，卜算子
    "驿外断桥边，寂寞开无主。已是黄昏独自愁，更著风和雨。\n无意苦争春，一任群芳妒。零落成泥碾作尘，只有香如故。"
)
QIXI = (  # 秦观，鹊桥仙
    "纤云弄巧，飞星传恨，银汉迢迢暗度。金风玉露一相逢，便胜却、人间无数。\n"
    "柔情似水，佳期如梦，忍顾鹊桥归路。两情若是久长时，又岂在、朝朝暮暮。"
)
NALAN = (  # 纳兰性德，浣溪沙: later than the corpus
    "谁念西风独自凉，萧萧黄叶闭疏窗。沉思往事立残阳。\n被酒莫惊春睡重，赌书消得泼茶香。当时只道是寻常。"
)

# Model-written, in the tune 浣溪沙.
OWN_LINES = [
    "雪压溪桥夜气清",
    "孤舟载酒趁微明",
    "隔林犬吠两三声",
    "竹屋灯昏人未睡",
    "瓦炉茶熟客初迎",
    "一窗梅影话平生",
]


def own(**changes):
    """The model-written poem, with `line3="…"` in place of its third line."""
    lines = [changes.get(f"line{number}", line) for number, line in enumerate(OWN_LINES, 1)]
    return "{}。{}。{}。\n{}，{}。{}。".format(*lines)
