"""MIPROv2 and GEPA, searching for better guidance through this project's own client and prompts."""

import io
import sys
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass
from functools import cache
from typing import Any

import dspy
from dspy import lm15
from dspy.teleprompt.gepa import InstructionProposer
from tqdm import tqdm

from ...state.call import Message
from ...state.errors import RunError
from ...tools.chat_roles.prompts import Prompts
from ...tools.roles import ChatModel
from .bench import THREADS, Bench, Item, Line
from .guidance import PromptFile
from .subjects import Subject

MAX_GUIDANCE_CHARS = 3_000
_REFLECTION_BATCH = 3
# Plain markers, since not every vendor has a JSON mode.
_ADAPTER = dspy.ChatAdapter()
_ADVICE = (
    "Write the instruction in Chinese. It will be used with other tunes and titles, so quote no title and no "
    "line of verse from the examples. The task already states the output format; do not change it."
)


@dataclass
class _Engine:
    """DSPy's own calls, such as those that propose instructions."""

    model: ChatModel
    line: Line
    asked: bool = False

    def complete(self, request: lm15.Request) -> lm15.Response:
        self.asked = True
        messages = [Message(role="system", content=request.system)] if isinstance(request.system, str) else []
        for message in request.messages:
            role = "assistant" if message.role == "assistant" else "user"
            messages.append(Message(role=role, content=message.text or ""))
        reply = self.line.send("proposal", self.model, messages)
        return lm15.Response(
            id=None,
            model=self.model.name,
            message=lm15.Message.assistant(reply.text),
            finish_reason="length" if reply.finish_reason == "length" else "stop",
            usage=lm15.Usage(input_tokens=reply.input_tokens, output_tokens=reply.output_tokens),
        )


class _GraphAdapter(dspy.Adapter):
    """Sends the prompt that a run would send, with the signature's instructions as its guidance."""

    def __init__(self, answer: Callable[[str, str], str]) -> None:
        super().__init__()
        self.answer = answer

    def __call__(
        self, lm: Any, lm_kwargs: Any, signature: Any, demos: Any, inputs: Any
    ) -> list[dict[str, Any]]:
        return [{"reply": self.answer(signature.instructions, inputs["task"])}]


class _Program(dspy.Module):
    def __init__(self, signature: Any, answer: Callable[[str, str], str]) -> None:
        super().__init__()
        self.role = dspy.Predict(signature)
        self.answer = answer

    def forward(self, task: str) -> dspy.Prediction:
        with dspy.context(adapter=_GraphAdapter(self.answer)):
            return self.role(task=task)


@dataclass(frozen=True)
class Search:
    subject: Subject
    file: PromptFile
    bench: Bench
    proposer: ChatModel
    train: Sequence[Item]
    validation: Sequence[Item]
    candidates: int
    seed: int
    on_progress: Callable[[str], None]

    def best_guidance(self, optimizer: str, start: str) -> str:
        items = {item.material: item for item in (*self.train, *self.validation)}
        verdicts: dict[tuple[str, str], dspy.Prediction] = {}
        tried: dict[str, object] = {}
        scored: set[str] = set()

        @cache
        def prompts_with(guidance: str) -> Prompts:
            return self.file.prompts if guidance == first else self.file.with_guidance(guidance)

        def answer(guidance: str, task: str) -> str:
            if tried.setdefault(guidance, mine := object()) is mine:
                with tqdm.external_write_mode(file=sys.stderr):
                    self.on_progress(f"Trying prompt {len(tried)}")
            attempt = self.bench.attempt(prompts_with(guidance), items[task])
            if attempt.score:
                scored.add(guidance)
            score, feedback = (attempt.score.score, attempt.score.feedback) if attempt.score else (0, "")
            verdicts[task, attempt.reply] = dspy.Prediction(score=score, feedback=feedback or None)
            return attempt.reply

        def metric(example: dspy.Example, prediction: dspy.Prediction, *_: Any) -> dspy.Prediction:
            return verdicts[example.task, prediction.reply]

        signature = self._signature(start)
        first = signature.instructions
        engine = _Engine(self.proposer, self.bench.line)
        lm = dspy.BaseLM(self.proposer.name, engine=engine, cache=False, num_retries=0)
        compile_with = {"mipro": self._mipro, "gepa": self._gepa}[optimizer]
        dspy.disable_logging()
        try:
            # DSPy draws its bars on stdout, which is kept for the result.
            with dspy.context(lm=lm, adapter=_ADAPTER, disable_history=True), redirect_stdout(io.StringIO()):
                best = compile_with(_Program(signature, answer), metric, lm).role.signature.instructions
        except dspy.DSPyError as error:
            raise self._no_proposal() from error
        finally:
            dspy.enable_logging()
            self.bench.line.raise_if_ended()
        # GEPA passes over a failed proposal, and asks for none while the scores are perfect.
        if engine.asked and len(tried) == 1:
            raise self._no_proposal()
        if len(tried) > 1 and scored <= {first}:
            raise RunError(f"no proposed prompt could be scored: {self.bench.line.last_failure}")
        return start if best == first else best

    def _no_proposal(self) -> RunError:
        cause = self.bench.line.last_failure or "its replies were not in the form that DSPy asks for"
        return RunError(f"{self.proposer.name} proposed no prompt: {cause}; try another with --proposer")

    def _signature(self, guidance: str) -> Any:
        fields = {
            "task": (str, dspy.InputField(desc=self.subject.reads)),
            "reply": (str, dspy.OutputField(desc=self.subject.answers)),
        }
        return dspy.make_signature(fields, guidance)

    def _mipro(self, program: _Program, metric: Any, lm: Any) -> Any:
        """No demonstrations: a poem shown in every prompt is a poem that gets recited."""
        optimizer = dspy.MIPROv2(
            lambda *arguments: metric(*arguments).score,
            prompt_model=lm,
            task_model=lm,
            max_bootstrapped_demos=0,
            max_labeled_demos=0,
            auto=None,
            num_candidates=self.candidates + 1,
            num_threads=THREADS,
            seed=self.seed,
        )
        return optimizer.compile(
            program,
            trainset=_examples(self.train),
            valset=_examples(self.validation),
            # A repeated trial costs no call, and so many reach nearly every candidate.
            num_trials=4 * self.candidates,
            minibatch=False,
            program_aware_proposer=False,
            view_data_batch_size=5,
        )

    def _gepa(self, program: _Program, metric: Any, lm: Any) -> Any:
        per_candidate = len(self.validation) + 2 * _REFLECTION_BATCH
        optimizer = dspy.GEPA(
            metric,
            max_metric_calls=len(self.validation) + self.candidates * per_candidate,
            reflection_lm=lm,
            reflection_minibatch_size=_REFLECTION_BATCH,
            instruction_proposer=InstructionProposer(
                additional_instructions=_ADVICE, max_chars=MAX_GUIDANCE_CHARS, adapter=_ADAPTER
            ),
            use_merge=False,
            num_threads=THREADS,
            seed=self.seed,
        )
        return optimizer.compile(program, trainset=_examples(self.train), valset=_examples(self.validation))


def _examples(items: Sequence[Item]) -> list[dspy.Example]:
    return [dspy.Example(task=item.material).with_inputs("task") for item in items]
