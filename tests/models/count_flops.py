"""Writes small configs under a folder, and prints what FlopCounterMode counts for each.

A line is: model_type, phase, the FLOPs of attention's own products, and those of all the others.
The batch and the length are the other two arguments.
"""

import sys
from pathlib import Path
from typing import Any, Callable

import torch
from torch.utils.flop_counter import FlopCounterMode
from transformers import AutoConfig, AutoModelForCausalLM

SIZES = dict(vocab_size=96, hidden_size=32, num_hidden_layers=3, num_attention_heads=4)
DENSE = dict(SIZES, intermediate_size=48, num_key_value_heads=2, pad_token_id=0)
ROUTED = dict(DENSE, num_experts_per_tok=2)
SHARED = dict(
    ROUTED,
    moe_intermediate_size=16,
    n_routed_experts=4,
    n_shared_experts=2,
    n_group=1,
    topk_group=1,
    first_k_dense_replace=1,
)
LATENT = dict(
    SHARED,
    num_key_value_heads=4,
    kv_lora_rank=12,
    qk_nope_head_dim=8,
    qk_rope_head_dim=4,
    v_head_dim=6,
)
CONFIGS: dict[str, dict[str, Any]] = {
    "cohere": DENSE,
    "cohere2": DENSE,
    "deepseek_v2": dict(LATENT, q_lora_rank=None),
    "deepseek_v3": dict(LATENT, q_lora_rank=20),
    "gemma": dict(DENSE, head_dim=16),
    "gemma2": dict(DENSE, head_dim=16),
    "gemma3_text": dict(DENSE, head_dim=16),
    "glm4": dict(DENSE, head_dim=16),
    "glm4_moe": SHARED,
    "glm4_moe_lite": dict(LATENT, q_lora_rank=20),
    "gpt2": SIZES,
    "gpt_neox": dict(SIZES, intermediate_size=48),
    "gpt_oss": dict(ROUTED, num_local_experts=4, head_dim=16),
    "granite": DENSE,
    "granitemoe": dict(ROUTED, num_local_experts=4),
    "llama": DENSE,
    "minimax_m2": dict(ROUTED, num_local_experts=4, head_dim=16),
    "ministral": dict(DENSE, head_dim=16),
    "ministral3": dict(DENSE, head_dim=16),
    "mistral": DENSE,
    "mixtral": dict(ROUTED, num_local_experts=4),
    "nemotron": DENSE,
    "olmo2": DENSE,
    "olmo3": DENSE,
    "olmoe": dict(ROUTED, num_experts=4),
    "phi": DENSE,
    "phi3": DENSE,
    "phimoe": dict(ROUTED, num_local_experts=4),
    "qwen2": DENSE,
    "qwen2_moe": dict(
        ROUTED,
        num_experts=4,
        moe_intermediate_size=16,
        shared_expert_intermediate_size=24,
        mlp_only_layers=[1],
    ),
    "qwen3": dict(DENSE, head_dim=16),
    "qwen3_moe": dict(ROUTED, num_experts=4, moe_intermediate_size=16, decoder_sparse_step=2),
    "seed_oss": dict(DENSE, head_dim=16),
    "smollm3": DENSE,
    "starcoder2": DENSE,
}


def count(name: str, phase: str, run: Callable[[], object]) -> None:
    with FlopCounterMode(display=False) as counter:
        run()
    counts = counter.get_flop_counts()
    # Eager attention is the only user of batched products but for the angles of rotary embeddings.
    angles = sum(
        sum(ops.values()) for module, ops in counts.items() if module.endswith("rotary_emb")
    )
    batched = counts["Global"].get(torch.ops.aten.bmm, 0)
    print(name, phase, batched - angles, counter.get_total_flops() - batched)


def measure(folder: Path, name: str, batch: int, length: int) -> None:
    config = AutoConfig.for_model(name, **CONFIGS[name])
    config.save_pretrained(folder / name)
    model = AutoModelForCausalLM.from_config(
        config, attn_implementation="eager", experts_implementation="eager"
    )
    tokens = torch.randint(1, config.vocab_size, (batch, length))
    count(name, "training", lambda: model(tokens, use_cache=False).logits.sum().backward())
    with torch.no_grad():
        count(name, "prefill", lambda: model(tokens, logits_to_keep=1))
        # Engines decode latent attention in another form than transformers does.
        if "kv_lora_rank" not in CONFIGS[name]:
            cache = model(tokens[:, :-1], use_cache=True).past_key_values
            count(name, "decode", lambda: model(tokens[:, -1:], past_key_values=cache))


if __name__ == "__main__":
    for model_type in CONFIGS:
        measure(Path(sys.argv[1]), model_type, int(sys.argv[2]), int(sys.argv[3]))
