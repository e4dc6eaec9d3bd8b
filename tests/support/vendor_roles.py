"""Plausible replies for every role, worked out from the prompt alone."""

import json
import re
import threading
import zlib
from collections import Counter

ROLES = {
    "立意": "intention",
    "填词": "poet",
    "改句": "reviser",
    "排序": "rank",
    "评分": "score",
    "整理记忆": "memory",
}
LESSONS = [
    "结句以景收情，不作议论",
    "过片须换意而不断脉",
    "少用空泛的愁恨字眼",
    "对句的词性须两两相当",
    "起句先点明时与地",
]


def role_of(prompt):
    task = re.match(r"# 任务：(\w+)", prompt)
    return ROLES.get(task[1]) if task else None


def tagged(prompt, tag):
    match = re.search(rf"<{tag}>(.*?)</{tag}>", prompt, re.DOTALL)
    return match[1].strip() if match else ""


def marks(poem):
    """Fixed for each poem, whatever its place in the batch, and below the default target."""
    number = zlib.crc32(poem.strip().encode())
    return {
        "reason": "意象清楚，结句稍弱",
        "informativeness": 4 + number % 4,
        "aesthetic": 4 + number // 4 % 4,
    }


class Player:
    """A `respond` function. With `stock`, it writes that many poems for a tune and then repeats them."""

    def __init__(self, stock=None):
        self._stock = stock
        self._asked = Counter()
        self._poems = {}
        self._lock = threading.Lock()

    def __call__(self, request):
        if request.role is None:
            return "好"
        reply = getattr(self, request.role)(request.prompt)
        return reply if isinstance(reply, str) else json.dumps(reply, ensure_ascii=False)

    def intention(self, prompt):
        theme = f"借{tagged(prompt, 'title')[:20]}写别后的思念"
        return {
            "theme": theme,
            "mood": "清冷",
            "season": "冬",
            "scene": "江村夜色",
            "arc": "由景入情，以景作结",
        }

    def poet(self, prompt):
        from poet_evolve.state.brief import Brief
        from poet_evolve.tools.embedded.poet import EmbeddedPoet
        from poet_evolve.tools.roles import Call

        cipai, title = tagged(prompt, "cipai"), tagged(prompt, "title")
        with self._lock:
            self._asked[cipai] += 1
            key = (cipai, self._asked[cipai] % self._stock if self._stock else self._asked[cipai])
            if key not in self._poems:
                self._poems[key] = EmbeddedPoet().write(Brief(cipai=cipai, title=title), Call("poem", key[1]))
            return self._poems[key]

    def reviser(self, prompt):
        from poet_evolve.tools.embedded.mend import mend
        from poet_evolve.tools.prosody import writing_template
        from poet_evolve.tools.prosody.characters import hanzi

        lines = [hanzi(row) for row in re.findall(r"^\d+\. (.*)$", tagged(prompt, "poem"), re.MULTILINE)]
        template = writing_template(tagged(prompt, "cipai"))
        mended = mend(template, lines, "cilin", 0) if len(lines) == len(template.lines) else None
        pairs = enumerate(zip(lines, mended or lines, strict=True), 1)
        return {"edits": [{"line": number, "text": new} for number, (old, new) in pairs if new != old]}

    def rank(self, prompt):
        poems = re.findall(r'<poem id="(\d+)">\n(.*?)\n</poem>', prompt, re.DOTALL)
        rows = [
            {"id": int(number), **marks(poem)} for number, poem in sorted(poems, key=lambda pair: pair[1])
        ]
        rows.sort(key=lambda row: -row["informativeness"] - row["aesthetic"])
        return {"ranking": [row | {"rank": rank} for rank, row in enumerate(rows, 1)]}

    def score(self, prompt):
        return marks(tagged(prompt, "poem"))

    def memory(self, prompt):
        new = [lesson for lesson in LESSONS if lesson not in tagged(prompt, "memory")]
        return {"add_revision_checks": [{"text": text, "evidence": "结句稍弱"} for text in new[:1]]}
