"""The one training loop: AdamW on a cosine schedule, resumable, keeping the best on `val`."""

import logging
import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

log = logging.getLogger(__name__)

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
WARM_UP = 0.03


@dataclass(frozen=True)
class Schedule:
    """How long and how fast to train.

    Attributes:
        steps: The length of the schedule.
        minutes: If the steps would take longer, the schedule is compressed to end by then.
        checks: How many times to score on `val` and save a checkpoint.
    """

    steps: int
    learning_rate: float
    minutes: float = math.inf
    weight_decay: float = 0.05
    checks: int = 10
    seed: int = 0


def train(
    network: nn.Module,
    loss: Callable[[], Tensor],
    score: Callable[[], float],
    schedule: Schedule,
    run: Path,
) -> float:
    """Train `network` in place, leave it at its best checkpoint, and return that score.

    Args:
        network: It is moved to `DEVICE`.
        loss: Draws a batch with torch's global generator and returns its loss. Wrap the forward
            pass in `fast_math()`.
        score: The network's score on `val`; higher is better.
        schedule: A second call with the same `run` goes on from its last checkpoint.
        run: The folder for `last.safetensors` and `best.safetensors`.
    """
    torch.backends.cudnn.benchmark = True
    network.to(DEVICE)
    optimizer = _optimizer(network, schedule)
    run.mkdir(parents=True, exist_ok=True)
    step, seconds, best = _resume(run / "last.safetensors", network, optimizer)

    def progress() -> float:
        return max(step / schedule.steps, seconds / 60 / schedule.minutes)

    while progress() < 1:
        torch.manual_seed(schedule.seed * 1_000_003 + step)  # A resumed run draws the same data.
        network.train()
        next_check = min(1, (int(progress() * schedule.checks + 1e-9) + 1) / schedule.checks)
        started, losses = time.monotonic() - seconds, []
        while progress() < next_check:
            for group in optimizer.param_groups:
                group["lr"] = schedule.learning_rate * _rate(progress())
            value = loss()
            optimizer.zero_grad()
            value.backward()
            nn.utils.clip_grad_norm_(network.parameters(), 2.0)
            optimizer.step()
            losses.append(value.detach())
            step, seconds = step + 1, time.monotonic() - started
        network.eval()
        with torch.no_grad():
            current = score()
        if current >= best:
            best = current
            _save(network.state_dict(), run / "best.safetensors", {})
        state = {"step": str(step), "seconds": str(seconds), "best": str(best)}
        _save(network.state_dict() | _moments(optimizer), run / "last.safetensors", state)
        mean = torch.stack(losses).mean()
        log.info("%s: step %d, %.0f s, loss %.4f, val %.4f", run.name, step, seconds, mean, current)
    network.load_state_dict(load_file(run / "best.safetensors"))
    network.eval()
    return best


def fast_math() -> torch.autocast:
    """bfloat16 for a forward pass, which about doubles the speed on a GPU and on recent CPUs."""
    native = DEVICE.type == "cuda" or torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(DEVICE.type, torch.bfloat16, enabled=native)


def _rate(progress: float) -> float:
    return min(1, 0.02 + progress / WARM_UP) * (1 + math.cos(math.pi * progress)) / 2


def _optimizer(network: nn.Module, schedule: Schedule) -> torch.optim.Optimizer:
    learned = [p for p in network.parameters() if p.requires_grad]
    groups = [
        {"params": [p for p in learned if p.ndim > 1], "weight_decay": schedule.weight_decay},
        {"params": [p for p in learned if p.ndim <= 1], "weight_decay": 0.0},
    ]
    return torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)


def _moments(optimizer: torch.optim.Optimizer) -> dict[str, Tensor]:
    return {
        f"optimizer/{index}/{name}": value
        for index, state in optimizer.state_dict()["state"].items()
        for name, value in state.items()
    }


def _save(tensors: dict[str, Tensor], path: Path, metadata: dict[str, str]) -> None:
    partial = path.with_suffix(".partial")
    save_file({name: t.contiguous() for name, t in tensors.items()}, partial, metadata)
    partial.replace(path)


def _resume(
    path: Path, network: nn.Module, optimizer: torch.optim.Optimizer
) -> tuple[int, float, float]:
    if not path.exists():
        return 0, 0.0, -math.inf
    tensors = load_file(path)
    saved = optimizer.state_dict()
    for key in [key for key in tensors if key.startswith("optimizer/")]:
        _, index, name = key.split("/")
        saved["state"].setdefault(int(index), {})[name] = tensors.pop(key)
    network.load_state_dict(tensors)
    optimizer.load_state_dict(saved)
    with safe_open(path, "pt") as file:
        state = file.metadata()
    return int(state["step"]), float(state["seconds"]), float(state["best"])
