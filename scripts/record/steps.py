"""Finds the program's steps, and advances a plan of capture.py at the end of each."""

from __future__ import annotations

import _thread
import atexit
import collections
import ctypes
import functools
import os
import signal
import sys
import threading
import time
import traceback
from types import FrameType
from typing import Any, Callable, Iterator

import torch

from . import capture

BY = os.environ["TL_RECORD_BY"]
STOP = os.environ["TL_RECORD_STOP"] == "true"
AFTER_SECONDS = float(os.environ["TL_RECORD_AFTER"])
SPAN_SECONDS = float(os.environ["TL_RECORD_SECONDS"])

# An optimiser or module that steps this often while the leader does not takes the lead.
TAKEOVER = 8
# The profiler cannot start safely in the middle of these.
DELICATE_CODE = ("<frozen importlib", "/torch/_dynamo/convert_frame", "/torch/cuda/__init__")


def say(text: str) -> None:
    os.write(2, f"tl-record: {text}\n".encode())


def is_capturing_graph() -> bool:
    return bool(torch.cuda.is_initialized() and torch.cuda.is_current_stream_capturing())


def is_from_signal_handler(error: Exception) -> bool:
    """A handler of the program runs in whatever code the signal finds, ours included."""
    handlers = (signal.getsignal(number) for number in signal.valid_signals())
    codes = [getattr(getattr(one, "func", one), "__code__", None) for one in handlers]
    return any(frame.f_code in codes for frame, _ in traceback.walk_tb(error.__traceback__))


class AtThreadExit:
    """Kept in a threading.local, it acts in its thread as that ends."""

    def __init__(self, action: Callable[[], None]) -> None:
        self.action = action

    def __del__(self) -> None:
        self.action()


class Recorder:
    def __init__(self, note: Callable[..., None]) -> None:
        self.note = note
        self.by = BY  # "auto" until an optimiser is made
        self.finished = False
        self.busy = False  # The recorder's own code is running.
        self.plan: capture.Plan | None = None
        self.thread = 0  # The profiler sees, and can be stopped by, only the one that started it.
        self.leader = 0  # The id of the optimiser or module whose calls are the steps.
        self.leader_name = ""
        self.rivals: collections.Counter[int] = collections.Counter()
        self.count = 0
        self.has_span = False
        self.local = threading.local()

    def guarded(self, action: Callable[..., None], *arguments: object) -> None:
        """No failure of ours reaches the program."""
        if self.finished or self.busy:
            return
        self.busy = True
        try:
            action(*arguments)
        except BaseException as error:
            if isinstance(error, Exception) and not is_from_signal_handler(error):
                self.give_up(f"recording failed, and the program ran on: {error!r}")
                return
            if not self.finished:
                self.give_up("a signal interrupted the recording")
            raise
        finally:
            self.busy = False

    def drop_plan(self) -> None:
        plan, self.plan = self.plan, None
        self.leader = self.count = 0
        if plan:
            plan.close()

    def give_up(self, reason: str) -> None:
        self.finished = True
        self.note(f"problem.{os.getpid()}", reason + "\n")
        try:
            self.drop_plan()
        except Exception as error:
            self.note(f"problem.{os.getpid()}.stop", f"the profiler did not stop: {error!r}\n")

    def advance(self, ended: bool = False) -> None:
        assert self.plan
        try:
            self.plan.throw(capture.Ended()) if ended else next(self.plan)
            return
        except StopIteration as stop:
            said: str = stop.value
        self.plan = None
        if self.leader or (said and BY == "time"):
            self.finish(said, stop=STOP and not ended)
        elif said:
            self.has_span = True
            self.note("span", said + "\n")

    def finish(self, said: str, stop: bool) -> None:
        self.finished = True
        world = torch.distributed.get_world_size() if capture.is_distributed() else 1
        self.note("ranks", f"{os.environ.get('LOCAL_WORLD_SIZE', world)}\n")
        source = f"a step is a call of {self.leader_name}\n" if self.leader else ""
        self.note(f"done.{capture.rank()}", f"{source}{said}\n")
        if not stop:
            return
        if not self.leader or threading.current_thread() is not threading.main_thread():
            os.kill(os.getpid(), signal.SIGTERM)  # No exception from here would end the program.
            return
        atexit.register(leave_process_group)
        raise SystemExit(0)

    def lead(self, source: object, name: str) -> None:
        self.drop_plan()
        if (capture.NOTES / f"done.{capture.rank()}").exists():
            self.give_up("several processes have one rank; only the first was recorded")
            return
        self.note(f"begun.{capture.rank()}")
        self.leader, self.leader_name, self.thread = id(source), name, threading.get_ident()
        if threading.current_thread() is not threading.main_thread():
            self.local.farewell = AtThreadExit(lambda: self.guarded(self.end_thread))
        self.plan = capture.slow_steps(say) if capture.SLOW_FACTOR else capture.steady_steps()

    def end_step(self, source: object, method: str) -> None:
        if is_capturing_graph() or torch.utils.data.get_worker_info():
            return
        if self.plan and self.thread != threading.get_ident():
            return
        if id(source) != self.leader:
            self.rivals[id(source)] += 1
            too_soon = self.rivals[id(source)] < TAKEOVER or self.count >= capture.SKIP + TAKEOVER
            if self.leader and too_soon:
                return
            self.lead(source, type(source).__name__ + method)
        self.rivals.clear()
        self.count += 1
        if self.plan:
            self.advance()

    def see_optimiser(self) -> None:
        if self.by == "auto":
            self.by = "optimizer"
            self.drop_plan()
            self.note("optimizer")

    def tick(self) -> None:
        frames = main_stack()
        if any(part in frame.f_code.co_filename for frame, _ in frames for part in DELICATE_CODE):
            return
        if not self.wants_ticks() or is_capturing_graph() or torch.utils.data.get_worker_info():
            return
        if not self.plan:
            # Unless it was asked for, a span is used only if no step ever comes.
            folder = capture.FOLDER if BY == "time" else capture.NOTES / "spare"
            self.plan, self.thread = capture.span_of_time(folder), threading.get_ident()
        self.advance()

    def wants_ticks(self) -> bool:
        return not (self.finished or self.leader or self.has_span)

    def end_thread(self) -> None:
        if self.thread == threading.get_ident():
            self.end_program()

    def end_program(self) -> None:
        count = self.count
        if self.plan and self.thread != threading.get_ident():
            self.give_up(f"the program ended while another thread was taking step {count}")
        try:
            if self.plan:
                self.advance(ended=True)
        except capture.Ended:
            if count:
                self.give_up(
                    f"the program ended after {count} calls of {self.leader_name}, too soon for "
                    f"the window; give a --skip below {capture.SKIP}, or run it for longer"
                )
        self.finished = True

    def enter_fork(self) -> None:
        # A child cannot use its parent's profiler. Before there is one, it may become a rank.
        self.finished |= self.plan is not None


def leave_process_group() -> None:
    if capture.is_distributed():
        torch.distributed.destroy_process_group()


def watch_modules(recorder: Recorder) -> Callable[[], None]:
    """Returns the function that undoes it. Unlike a hook, a wrapper is no part of a saved model."""
    original = torch.nn.Module.__call__
    inside: set[int] = set()

    def end_call(module: Any) -> None:
        # One without weights is a loss, or a transform of the data.
        if next(module.parameters(), None) is not None or next(module.buffers(), None) is not None:
            recorder.end_step(module, "")

    @functools.wraps(original)
    def call(self: Any, /, *arguments: Any, **keywords: Any) -> Any:
        if (
            torch.compiler.is_compiling()
            or recorder.finished
            or recorder.by == "optimizer"
            or threading.get_ident() in inside
        ):
            return original(self, *arguments, **keywords)
        inside.add(threading.get_ident())
        try:
            result = original(self, *arguments, **keywords)
        finally:
            inside.discard(threading.get_ident())
        recorder.guarded(end_call, self)
        return result

    def undo() -> None:
        # The compiler remembers the function that it found, and takes any other for an override.
        if "torch._dynamo" not in sys.modules:
            setattr(torch.nn.Module, "__call__", original)

    setattr(torch.nn.Module, "__call__", call)
    return undo


def watch_optimisers(recorder: Recorder, unwatch_modules: Callable[[], None]) -> None:
    """Optimizer's hooks run inside its annotation, which the mark of a step would then cross."""
    base = torch.optim.Optimizer
    construct, annotate = base.__init__, base.profile_hook_step

    @functools.wraps(construct)
    def construct_watched(self: Any, /, *arguments: Any, **keywords: Any) -> None:
        unwatch_modules()
        recorder.guarded(recorder.see_optimiser)
        construct(self, *arguments, **keywords)

    def annotate_watched(function: Any) -> Any:
        step = annotate(function)
        guarded = torch.compiler.disable(recorder.guarded)

        @functools.wraps(step)
        def step_watched(self: Any, /, *arguments: Any, **keywords: Any) -> Any:
            result = step(self, *arguments, **keywords)
            # A subclass's step may call its parent's.
            if type(self).step is step_watched:
                guarded(recorder.end_step, self, ".step")
            return result

        return step_watched

    setattr(base, "__init__", construct_watched)
    setattr(base, "profile_hook_step", staticmethod(annotate_watched))


def watch_profiler(recorder: Recorder, profiler: Any) -> None:
    """Only one profiler can run, so ours gives way to the program's."""
    construct = profiler.__init__

    @functools.wraps(construct)
    def construct_watched(self: Any, /, *arguments: Any, **keywords: Any) -> None:
        construct(self, *arguments, **keywords)
        if getattr(self, "enabled", True):
            recorder.guarded(
                recorder.give_up,
                "the program runs a profiler of its own, so tl-record stood aside; "
                "give its trace to tl-report",
            )

    profiler.__init__ = construct_watched


def main_stack() -> Iterator[tuple[FrameType, int]]:
    return traceback.walk_stack(sys._current_frames()[threading.main_thread().ident or 0])


def raise_in_main_thread(error: BaseException) -> None:
    """Python takes only a class for this, so it gets one whose instance is `error`."""
    kind = type(type(error).__name__, (type(error),), {"__new__": lambda _: error})
    main = ctypes.c_ulong(threading.main_thread().ident or 0)
    ctypes.pythonapi.PyThreadState_SetAsyncExc(main, ctypes.py_object(kind))


def watch_clock(recorder: Recorder) -> None:
    """Ticks in the main thread by a pending call, which needs none of the program's signals."""
    pending = threading.Semaphore(0)
    raised: list[BaseException] = []

    def tick(_: object) -> int:
        try:
            recorder.guarded(recorder.tick)
        except BaseException as error:
            raised.append(error)  # ctypes would print it, and drop it.
        pending.release()
        return 0

    call = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p)(tick)

    def run() -> None:
        pause = AFTER_SECONDS
        while not raised:
            if recorder.plan:
                time.sleep(SPAN_SECONDS)
            else:
                time.sleep(pause)
                pause = max(2 * pause, SPAN_SECONDS)  # A launcher never runs an op.
            if not recorder.wants_ticks() or ctypes.pythonapi.Py_AddPendingCall(call, None):
                return
            pending.acquire()
        while any(frame.f_code is tick.__code__ for frame, _ in main_stack()):
            time.sleep(0.001)
        raise_in_main_thread(raised[0])

    # Unlike a threading.Thread, this one is in no list that the program might join.
    _thread.start_new_thread(run, ())


def attach(note: Callable[..., None]) -> None:
    if not hasattr(getattr(torch, "compiler", None), "is_compiling"):
        note("problem.version", f"PyTorch {torch.__version__} is too old; 2.3 or later is needed\n")
        return
    recorder = Recorder(note)
    atexit.register(recorder.guarded, recorder.end_program)
    os.register_at_fork(after_in_child=recorder.enter_fork)
    legacy = torch.autograd.profiler
    for profiler in torch.profiler.profile, legacy.profile, legacy.emit_nvtx, legacy.emit_itt:
        watch_profiler(recorder, profiler)
    unwatch_modules = watch_modules(recorder) if BY in ("auto", "module") else lambda: None
    if BY in ("auto", "optimizer"):
        watch_optimisers(recorder, unwatch_modules)
    if BY == "time" or (BY == "auto" and not capture.SLOW_FACTOR):
        watch_clock(recorder)
