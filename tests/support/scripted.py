"""A chat model that says what a test tells it to."""

import json

from poet_evolve.state.call import Reply


class Scripted:
    """Gives its replies in turn and repeats the last. A reply is a Reply, text, or a value sent as JSON."""

    name = "scripted"

    def __init__(self, *replies):
        self.replies = replies
        self.asked = []

    @property
    def prompt(self):
        return self.asked[-1][0]["content"]

    def complete(self, messages):
        reply = self.replies[min(len(self.asked), len(self.replies) - 1)]
        self.asked.append(list(messages))
        if isinstance(reply, Reply):
            return reply
        return Reply(text=reply if isinstance(reply, str) else json.dumps(reply, ensure_ascii=False))

    def estimate(self, messages):
        return 0, 0.0
