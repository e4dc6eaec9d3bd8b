"""A vendor whose replies depend on the prompt alone, so that two experiments can be compared exactly."""

import json
import re
import zlib

from support.poems import OWN_LINES, own
from support.vendor import LoopbackVendor
from support.vendor_roles import LESSONS, tagged

TUNE = "浣溪沙"
PLAIN_OPENINGS, GOOD_OPENING = "雪雨月露", "雾"
SMALL = {"run": {"k": 2}, "repair": {"enabled": False}, "kg": {"enabled": False}}


def grid(**changes):
    return {"cipai": [TUNE], "titles": ["春归", "夜雨"], "rounds": 2, "config": SMALL} | changes


def one_arm(**changes):
    return grid(**{"arms": ["evolve"], "transfer": False} | changes)


def poem(opening):
    return own(line1=opening + OWN_LINES[0][1:])


def poet(request):
    if request.role == "poet":
        return poem(PLAIN_OPENINGS[zlib.crc32(request.prompt.encode()) % len(PLAIN_OPENINGS)])
    return None


def ranking(request, points):
    """`points(place, text)` is a poem's score."""
    poems = re.findall(r'<poem id="(\d+)">\n(.*?)\n</poem>', request.prompt, re.DOTALL)
    scored = sorted(((points(int(place), text), -int(place)) for place, text in poems), reverse=True)
    rows = [
        {"id": -place, "rank": rank, "informativeness": score, "aesthetic": score, "reason": "结句稍弱"}
        for rank, (score, place) in enumerate(scored, 1)
    ]
    return json.dumps({"ranking": rows}, ensure_ascii=False)


def learner(request):
    """The poet is two points better once its memory holds the first lesson."""
    if request.role == "poet" and LESSONS[0] in request.prompt:
        return poem(GOOD_OPENING)
    if request.role == "rank":
        return ranking(request, lambda _, text: 7 if text.startswith(GOOD_OPENING) else 5)
    return poet(request)


def title_of(request):
    return tagged(request.prompt, "title")


def vendor(respond=poet, **options):
    return LoopbackVendor(respond, **options)
