#!/usr/bin/env python3
"""Write a synthetic PyTorch trace of a small transformer in data-parallel training.

Nothing in it was measured: kernel times come from FLOPs and bytes at plausible rates.
"""

import argparse
import sys
from contextlib import contextmanager
from typing import Callable, Iterator, List, TextIO, Tuple

from profiler import (AUTOGRAD_THREAD, COMM_STREAM, FLOAT, LONG, MAIN_THREAD, Input, Profiler,
                      Tensor)

BATCH, LENGTH, WIDTH, HEADS, LAYERS, VOCABULARY, WORLD = 8, 1024, 1024, 16, 4, 32000, 2
TOKENS = BATCH * LENGTH
FLOPS_PER_US, BYTES_PER_US, LINK_BYTES_PER_US, HOST_BYTES_PER_US = 6.1e8, 2.4e6, 6e4, 9e3
ELEMENTWISE = "void at::native::vectorized_elementwise_kernel<4, at::native::{}>"


class Trainer:
    """The forward pass records a tape, which the backward pass plays in reverse."""

    def __init__(self, profiler: Profiler) -> None:
        self.p = profiler
        self.tape: List[Tuple[str, int, Callable[[], None]]] = []
        self.weights: List[Tensor] = []
        self.activations: List[Tuple[int, int]] = []

    @contextmanager
    def module(self, name: str, line: int = 0) -> Iterator[None]:
        path = f"model.py({line})" if line else "torch/nn/modules/linear.py(124)"
        with self.p.frames(f"nn.Module: {name}", "torch/nn/modules/module.py(1740): _call_impl",
                           f"{path}: forward"):
            yield

    @contextmanager
    def forward(self, name: str, node: str, backward: Callable[[], None], output: Tensor,
                *inputs: Input) -> Iterator[None]:
        sequence = self.p.new_id()
        self.tape.append((node, sequence, backward))
        with self.p.op(name, *inputs, more={"Sequence number": sequence, "Fwd thread id": 0}):
            self.activations.append((output.bytes, sequence << 28))
            self.p.allocate(*self.activations[-1])
            yield

    def stream(self, kernel: str, size: float) -> None:
        """A kernel that is bound by memory."""
        self.p.launch(kernel, 2 + size / BYTES_PER_US)

    def gemm(self, a: Tensor, b: Tensor) -> None:
        layout = "NT"[b.transposed] + "NT"[a.transposed]
        self.p.launch(f"nvjet_tst_192x192_64x4_2x1_v_bz_{layout}N",
                      9 + 2 * a.size * b.shape[1] / FLOPS_PER_US)

    def linear(self, name: str, width_in: int, width_out: int) -> None:
        x, y = Tensor((TOKENS, width_in)), Tensor((TOKENS, width_out))
        weight, bias = Tensor((width_out, width_in)), Tensor((width_out,))
        self.weights.append(weight)

        def backward() -> None:
            for a, b in ((y, weight), (y.t(), x)):
                with self.p.op("aten::mm", a, b):
                    self.gemm(a, b)
            with self.p.op("aten::sum", y, [0], True, None):
                self.stream("void at::native::reduce_kernel<128, 4, at::native::ReduceOp>",
                            1.6 * y.bytes)
            self.all_reduce(weight)

        with self.module(name), self.p.op("aten::linear", x, weight, bias):
            with self.p.op("aten::t", weight):
                pass
            with self.forward("aten::addmm", "AddmmBackward0", backward, y, bias, x, weight.t(),
                              1, 1):
                self.gemm(x, weight.t())

    def norm(self, name: str) -> None:
        x, scale = Tensor((BATCH, LENGTH, WIDTH)), Tensor((WIDTH,))
        moments = Tensor((BATCH, LENGTH, 1), FLOAT)

        def backward() -> None:
            with self.p.op("aten::native_layer_norm_backward", x, x, [WIDTH], moments, moments,
                           scale, scale, [True, True, True]):
                self.stream("void at::native::layer_norm_grad_input_kernel", 4 * x.bytes)
                self.stream("void at::native::GammaBetaBackwardCUDAKernel", 5 * x.bytes)

        with self.module(name, 31):
            with self.p.op("aten::layer_norm", x, [WIDTH], scale, scale, 1e-05, True):
                with self.forward("aten::native_layer_norm", "NativeLayerNormBackward0", backward,
                                  x, x, [WIDTH], scale, scale, 1e-05):
                    self.stream("void at::native::vectorized_layer_norm_kernel", 3 * x.bytes)

    def attention(self) -> None:
        q = Tensor((BATCH, HEADS, LENGTH, WIDTH // HEADS))
        time_us = 2 * q.size * LENGTH / (0.4 * FLOPS_PER_US)

        def backward() -> None:
            self.p.launch("void pytorch_flash::flash_bwd_dq_dk_dv_loop_kernel", 2.9 * time_us)

        with self.forward("aten::_scaled_dot_product_flash_attention",
                          "ScaledDotProductFlashAttentionBackward0", backward, q, q, q, q, 0.0,
                          True, False, None):
            self.p.launch("void pytorch_flash::flash_fwd_kernel", time_us)

    def gelu(self) -> None:
        x = Tensor((BATCH, LENGTH, 4 * WIDTH))

        def backward() -> None:
            with self.p.op("aten::gelu_backward", x, x, None):
                self.stream(ELEMENTWISE.format("GeluBackwardCUDAKernelImpl"), 3 * x.bytes)

        with self.forward("aten::gelu", "GeluBackward0", backward, x, x, None):
            self.stream(ELEMENTWISE.format("GeluCUDAKernelImpl"), 2 * x.bytes)

    def residual(self) -> None:
        x = Tensor((BATCH, LENGTH, WIDTH))
        with self.forward("aten::add", "AddBackward0", lambda: None, x, x, x, 1):
            self.stream(ELEMENTWISE.format("CUDAFunctor_add<c10::BFloat16>"), 3 * x.bytes)

    def block(self, layer: int) -> None:
        with self.module(f"Block_{layer}", 74):
            self.norm(f"LayerNorm_{2 * layer}")
            with self.module(f"Attention_{layer}", 42):
                self.linear(f"Linear_{4 * layer}", WIDTH, 3 * WIDTH)
                self.attention()
                self.linear(f"Linear_{4 * layer + 1}", WIDTH, WIDTH)
            self.residual()
            self.norm(f"LayerNorm_{2 * layer + 1}")
            with self.module(f"MLP_{layer}", 60):
                self.linear(f"Linear_{4 * layer + 2}", WIDTH, 4 * WIDTH)
                self.gelu()
                self.linear(f"Linear_{4 * layer + 3}", 4 * WIDTH, WIDTH)
            self.residual()

    def all_reduce(self, gradient: Tensor) -> None:
        call = {"Collective name": "allreduce", "In msg nelems": gradient.size,
                "Out msg nelems": gradient.size, "Group size": WORLD, "dtype": "BFloat16",
                "In split size": "[]", "Out split size": "[]", "Process Group Name": "0",
                "Process Group Ranks": str(list(range(WORLD)))}
        with self.p.op("c10d::allreduce_", (gradient,)):
            with self.p.op("record_param_comms", (gradient,), more=call):
                self.p.launch("ncclDevKernel_AllReduce_Sum_bf16_RING_LL",
                              25 + 4 * gradient.bytes / LINK_BYTES_PER_US, stream=COMM_STREAM,
                              more=call)

    def copy(self, tensor: Tensor, name: str) -> None:
        with self.p.op("aten::copy_", tensor, tensor, False):
            self.p.launch(name, 2 + tensor.bytes / HOST_BYTES_PER_US, "gpu_memcpy",
                          more={"bytes": tensor.bytes})
            self.p.synchronize()

    def backward(self) -> None:
        with self.p.frames("torch/_tensor.py(525): backward"):
            self.p.thread = AUTOGRAD_THREAD
            while self.tape:
                node, sequence, run = self.tape.pop()
                link = {"Sequence number": sequence, "Fwd thread id": 1}
                with self.p.op(f"autograd::engine::evaluate_function: {node}", more=link):
                    with self.p.op(node, more=link):
                        run()
                    size, address = self.activations.pop()
                    self.p.allocate(-size, address)
            self.p.thread = MAIN_THREAD
            self.p.join_streams()

    def next_batch(self) -> None:
        self.p.work(3800)

    def model(self) -> None:
        with self.module("Transformer_0", 96):
            for layer in range(LAYERS):
                self.block(layer)
            self.linear(f"Linear_{4 * LAYERS}", WIDTH, VOCABULARY)

    def step(self, number: int) -> None:
        with self.p.span("user_annotation", f"ProfilerStep#{number}", {}):
            with self.p.frames("train.py(88): train_step"):
                with self.p.frames("data.py(23): next_batch"):
                    self.next_batch()
                    self.copy(Tensor((BATCH, LENGTH), LONG), "Memcpy HtoD (Pageable -> Device)")
                self.model()
                self.backward()
                with self.p.frames("torch/optim/sgd.py(104): step"):
                    weights, self.weights = tuple(self.weights), []
                    with self.p.op("aten::_foreach_add_", weights, weights, -0.001):
                        self.stream("void at::native::multi_tensor_apply_kernel<c10::BFloat16>",
                                    3 * sum(w.bytes for w in weights))
                with self.p.frames("train.py(61): log_loss"):
                    self.copy(Tensor((), FLOAT), "Memcpy DtoH (Device -> Pageable)")


def write_trace(profiler: Profiler, rank: int, file: TextIO) -> None:
    profiler.name_things()
    profiler.write(file, {
        "schemaVersion": 1,
        "deviceProperties": [{"id": 0, "name": "NVIDIA H100 80GB HBM3", "numSms": 132}],
        "distributedInfo": {"backend": "nccl", "rank": rank, "world_size": WORLD},
        "traceName": "synthetic transformer",
    })


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=3)
    parser.add_argument("--rank", type=int, default=0)
    options = parser.parse_args()
    profiler = Profiler(seed=options.rank)
    for number in range(1, options.steps + 1):
        Trainer(profiler).step(number)
    write_trace(profiler, options.rank, sys.stdout)


if __name__ == "__main__":
    main()
