"""The embedded poet: conformity, agreement with a printed book, speed, and a blind test of its titles."""

import argparse
import random
import re
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean, median

from scipy.stats import binomtest

from poet_evolve.state.brief import Brief
from poet_evolve.state.config import KgSettings
from poet_evolve.state.errors import InputError, ModelError
from poet_evolve.tools.allusions.retrieval import retrieve_pool
from poet_evolve.tools.embedded.mend import mend
from poet_evolve.tools.embedded.planner import EmbeddedPlanner
from poet_evolve.tools.embedded.poet import EmbeddedPoet
from poet_evolve.tools.originality import copied_runs
from poet_evolve.tools.prosody import CheckResult, check, tune_names, writing_template
from poet_evolve.tools.prosody.rhyme_books import BOOKS
from poet_evolve.tools.roles import Call

TITLES = "雪夜访友 春日游园 中秋 赤壁怀古 咏梅 江上送别 地铁上的清晨 加班 母亲的白发 毕业十年".split()  # noqa: SIM905
# Written after the poet's table of subjects, and never used to tune it.
BLIND_TITLES = """
秋江独钓 山寺闻钟 寒夜读史 清明祭父 荷塘晚步 塞上闻笛 客中除夕
雨中怀旧友 病起看花 过故人庄 夜泊瓜洲 登岳阳楼 咏蝉 题画竹
重阳寄弟 渡头饯友 七夕有感 田家秋获 吊古战场 湖上泛月 元夕观灯
早发驿站 新婚赠内 咏落叶 月下独酌 深夜写论文 第一次看海 外婆的厨房
高铁过江南 异国的月亮 退休第一天 给三岁的女儿 雨夜送外卖 老同学重逢 跑完马拉松
分手那年冬天 沙漠露营看星星 阳台上的茉莉 告别老房子 手机里的旧照片 街角咖啡馆 台风过境
守夜的护士 火箭升空 小狗等我回家 高考前夜 堵在回家路上 听一场钢琴独奏 裁员之后
冬日围炉吃火锅
""".split()  # noqa: SIM905
CHOICES = "ABCDE"


def brief_for(cipai: str, title: str, book: str = "cilin") -> Brief:
    """As a default run has it in its first round."""
    pool = retrieve_pool(title, "", KgSettings()).allusions
    brief = Brief.model_validate({"cipai": cipai, "title": title, "rhyme_book": book, "allusions": pool})
    brief.intention = EmbeddedPlanner().plan(brief, "", Call(f"plan/{cipai}/{title}"))
    return brief


def written(briefs: Sequence[Brief]) -> Iterator[tuple[Brief, str]]:
    for brief in briefs:
        try:
            yield brief, EmbeddedPoet().write(brief, Call(f"{brief.cipai}/{brief.title}"))
        except ModelError as error:
            print(f"no poem for {brief.cipai} in {brief.rhyme_book}: {error}")


def report_conformity(briefs: Sequence[Brief], cipu: str | None) -> None:
    poems = list(written(briefs))
    results = [check(text, brief.cipai, brief.rhyme_book, strict=True) for brief, text in poems]
    print(f"conform: {sum(result.conforms for result in results)} of {len(briefs)}")
    print(f"with a copied run: {sum(bool(copied_runs(text)) for _, text in poems)}")
    pooled = [len(r.allusions) for (brief, _), r in zip(poems, results, strict=True) if brief.allusions]
    print(f"allusions a poem, given a pool: {dict(sorted(Counter(pooled).items()))}")
    if cipu:
        report_agreement(results, cipu)


def report_agreement(results: Sequence[CheckResult], cipu: str) -> None:
    printed, tunes = [], {"not in the book": Counter[str]()}
    for result in results:
        try:
            printed.append(found := check(result.text, result.cipai, cipu=cipu))
        except InputError:
            tunes["not in the book"][result.cipai] += 1
            continue
        for kind in {fault.kind for fault in found.faults} if found.structure_ok else {"length"}:
            tunes.setdefault(kind, Counter())[result.cipai] += 1
    shaped = [result for result in printed if result.structure_ok]
    print(f"under {cipu}: {len(printed)} checked, {len(shaped)} have a printed structure,", end=" ")
    print(f"{sum(result.conforms for result in printed)} have no fault")
    print(
        f"  of those with the structure: tones {fmean(result.tonal_score for result in shaped):.1%},", end=" "
    )
    print(f"rhymes {fmean(result.rhyme_score for result in shaped):.1%}")
    for kind, counts in tunes.items():
        print(f"  {kind}: {counts.total()} poems, most in {dict(counts.most_common(8))}")


def report_speed() -> None:
    """CPU time, warm. The repair is of two lines: one has lost a character and one its rhyme."""
    EmbeddedPoet().write(brief_for("蝶恋花", TITLES[0]), Call())
    for cipai in ("如梦令", "蝶恋花", "沁园春", "莺啼序"):
        template, writing, mending = writing_template(cipai), [], []
        for title in TITLES:
            brief, start = brief_for(cipai, title), time.process_time()
            text = EmbeddedPoet().write(brief, Call(title))
            writing.append(time.process_time() - start)
            lines = [line.replace("、", "") for line in re.findall("[^，。\n]+", text)]
            lines[1], lines[-1] = lines[1][1:], lines[-1][:-1] + "鸭"
            start = time.process_time()
            mend(template, lines, "cilin", 0)
            mending.append(time.process_time() - start)
        size, poem = sum(len(line.tones) for line in template.lines), 1000 * median(writing)
        print(f"{cipai}, {size} characters: poem {poem:.0f} ms ({poem / size:.1f} a character),", end=" ")
        print(f"repair {1000 * median(mending):.0f} ms")


def questions() -> list[tuple[str, str, list[str]]]:
    """Tune, true title and the five titles offered."""
    rng, asked = random.Random(0), []
    for title in rng.sample(BLIND_TITLES, len(BLIND_TITLES)):
        offered = [title, *rng.sample([other for other in BLIND_TITLES if other != title], len(CHOICES) - 1)]
        asked.append((rng.choice(tune_names()[:20]), title, rng.sample(offered, len(offered))))
    return asked


def print_sheet() -> None:
    print("Each ci was written to one of its five titles. Answer one a line, as `1 C`.\n")
    for number, (cipai, title, offered) in enumerate(questions(), 1):
        text = EmbeddedPoet().write(brief_for(cipai, title), Call(title))
        print(f"{number}. {text}\n" + "  ".join(map(" ".join, zip(CHOICES, offered, strict=True))) + "\n")


def score_sheet(answers: Path) -> None:
    """A question with no answer counts as wrong."""
    given = dict(re.findall(rf"(\d+)\W*([{CHOICES}])\b", answers.read_text("utf-8").upper()))
    missed = [
        title
        for number, (_, title, offered) in enumerate(questions(), 1)
        if given.get(str(number)) != CHOICES[offered.index(title)]
    ]
    right = len(BLIND_TITLES) - len(missed)
    low, high = binomtest(right, len(BLIND_TITLES)).proportion_ci(method="wilson")
    print(f"matched {right} of {len(BLIND_TITLES)} (95% interval {low:.0%} to {high:.0%}; chance is 20%)")
    print("missed:", " ".join(missed))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    modes = parser.add_subparsers(dest="mode", required=True)
    common = modes.add_parser("common", help="the commonest tunes, each with ten titles")
    common.add_argument("--tunes", type=int, default=100)
    common.add_argument("--cipu", help="also check under this printed book, such as qinding")
    modes.add_parser("every", help="each tune once, with the rhyme books and titles in turn")
    modes.add_parser("speed")
    modes.add_parser("sheet", help="print the blind test")
    modes.add_parser("score", help="mark a labeller's answers to it").add_argument("answers", type=Path)
    arguments = parser.parse_args()
    match arguments.mode:
        case "common":
            tunes = tune_names()[: arguments.tunes]
            report_conformity([brief_for(tune, title) for tune in tunes for title in TITLES], arguments.cipu)
        case "every":
            turns = enumerate(tune_names())
            report_conformity(
                [brief_for(tune, TITLES[n % 10], list(BOOKS)[n % 4]) for n, tune in turns], None
            )
        case "speed":
            report_speed()
        case "sheet":
            print_sheet()
        case "score":
            score_sheet(arguments.answers)
