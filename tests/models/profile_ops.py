"""Profiles common ops on the CPU into the given file, and prints the shapes that pooling gave."""

import itertools
import json
import sys

import torch
import torch.nn.functional as F


def pool():
    image = torch.rand(1, 2, 11, 8)
    settings = itertools.product((2, 3), (1, 2, 4), (0, 1), (False, True))
    for kernel, stride, padding, ceil in settings:
        for result in (F.max_pool2d(image, kernel, stride, padding, 2, ceil),
                       F.avg_pool2d(image, kernel, stride, padding, ceil)):
            print(json.dumps(list(result.shape), separators=(",", ":")))


def train():
    table = torch.rand(10, 8, requires_grad=True)
    ids = torch.arange(1, 7)
    x = F.dropout(F.embedding(ids, table), 0.5)
    for activation in F.gelu, F.elu, F.silu, F.leaky_relu, F.softplus, F.logsigmoid, torch.tanh:
        x = activation(x)
    x = torch.cat([x, x.softmax(-1)]).gather(0, ids[:, None].expand(6, 8))
    x = torch.where(x > 0, x, 0.0).masked_fill(x < -1, 0) - x.topk(1).values + x.prod(1, True)
    image = F.interpolate(x[None, None], scale_factor=2, mode="bilinear")
    loss = (F.cross_entropy(x, ids) + F.mse_loss(x, x.detach().flip(0))
            + F.adaptive_avg_pool2d(image, 2).sum() + x.detach().prod(dtype=torch.float64)
            + F.embedding_bag(ids, table.detach(), torch.tensor([0, 2])).argmax())
    loss.backward()
    torch.nn.utils.clip_grad_norm_([table], 1, foreach=True)
    torch.optim.AdamW([table], foreach=True).step()
    torch.optim.AdamW([table], fused=True).step()
    torch.optim.SGD([table], momentum=0.9, fused=True).step()


with torch.profiler.profile(record_shapes=True) as profiler:
    pool()
    train()
profiler.export_chrome_trace(sys.argv[1])
