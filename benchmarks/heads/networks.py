"""The two heads, in PyTorch. Users get them as ONNX files."""

import torch
from torch import nn
from torch.nn import functional

from wildprint.connectors.models.dinov2 import WIDTH

CHANNELS = 48


def places(grid: torch.Tensor) -> torch.Tensor:
    """The middle of each patch of [batch, channels, rows, columns], as x and y in patches."""
    ones = torch.ones_like(grid[:, :1], dtype=torch.float32)
    return torch.cat([ones.cumsum(3), ones.cumsum(2)], 1) - 0.5


class Kinship(nn.Module):
    """Each patch hears from those near it that look like it, and learns where they lie and how far they spread."""

    def __init__(self) -> None:
        super().__init__()
        self.key = nn.Conv2d(CHANNELS, 24, 1)
        self.reach = nn.Conv2d(CHANNELS, 1, 1)
        self.out = nn.Conv2d(CHANNELS + 4, CHANNELS, 1)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        key, reach = self.key(x).flatten(2).transpose(1, 2), self.reach(x).flatten(2).transpose(1, 2)
        with torch.autocast("cpu", enabled=False):
            key, at = key.float(), places(x).flatten(2).transpose(1, 2) / 8
            pull = 4 * torch.sigmoid(reach.float())
            # Squared distances in look and in place, less the terms that are the same along a row.
            ours = torch.cat([key, pull * at, -torch.ones_like(pull), -pull], 2)
            theirs = torch.cat([key, at, key.square().sum(2, True) / 2, at.square().sum(2, True) / 2], 2)
            heard = (ours @ theirs.transpose(1, 2)).softmax(2) @ torch.cat(
                [at, at.square(), x.flatten(2).transpose(1, 2).float()], 2
            )
            middle = heard[..., :2]
            spread = (heard[..., 2:4] - middle.square()).clamp(min=1e-3).sqrt()
            heard = torch.cat([4 * (middle - at), 4 * spread, heard[..., 4:]], 2)
        return x + self.out(heard.transpose(1, 2).reshape(x.shape[0], -1, x.shape[2], x.shape[3]))


class Neighbourhood(nn.Module):
    def __init__(self, dilation: int) -> None:
        super().__init__()
        self.mix = nn.Conv2d(CHANNELS, CHANNELS, 3, padding=dilation, dilation=dilation, bias=False)
        self.norm = nn.BatchNorm2d(CHANNELS)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return x + self.norm(self.mix(functional.relu(x)))


class Trunk(nn.Module):
    def __init__(self, clues: int, outputs: int) -> None:
        super().__init__()
        self.read = nn.Linear(2 * WIDTH, CHANNELS)
        self.clues = nn.Conv2d(clues, CHANNELS, 1)
        layers = [Neighbourhood(1), Neighbourhood(2), Kinship(), Neighbourhood(3), Neighbourhood(1), Kinship()]
        self.layers = nn.Sequential(*layers, Neighbourhood(1), nn.ReLU(), nn.Conv2d(CHANNELS, outputs, 1))

    def forward(self, tokens: torch.Tensor, clues: torch.Tensor) -> torch.Tensor:
        # Dropping channels keeps the head from leaning on the few that name the species it was shown.
        tokens = tokens * functional.dropout(torch.ones_like(tokens[:, :1, :1]), 0.2, self.training)
        return self.layers(self.read(tokens).permute(0, 3, 1, 2) + self.clues(clues)).float()


def directions(tokens: torch.Tensor) -> torch.Tensor:
    """[batch, rows, columns, 2 blocks, WIDTH], of unit length."""
    halves = tokens.reshape(tokens.shape[0], tokens.shape[1], tokens.shape[2], 2, WIDTH)
    return halves * (halves * halves).sum(4, keepdim=True).rsqrt()


def seams(unit: torch.Tensor) -> torch.Tensor:
    """How unlike each patch is to the next across and down: a sign of an outline that holds for any species."""
    across = functional.pad(1 - (unit[:, :, 1:] * unit[:, :, :-1]).sum(4), (0, 0, 0, 1))
    down = functional.pad(1 - (unit[:, 1:] * unit[:, :-1]).sum(4), (0, 0, 0, 0, 0, 1))
    return 5 * torch.cat([across, down], 3).permute(0, 3, 1, 2)


class FrameHead(nn.Module):
    """For each patch: is it on an animal, that animal's corners in patches, and how well they will fit (both logits).

    The design follows FCOS (Tian and others 2019).
    """

    def __init__(self) -> None:
        super().__init__()
        self.trunk = Trunk(4, 6)

    def forward(self, tokens: torch.Tensor) -> tuple[torch.Tensor, ...]:
        out = self.trunk(tokens, seams(directions(tokens)))
        reach, at = 2 * (out[:, 2:] / 2).clamp(max=3).exp(), places(out)
        return out[:, 0], torch.cat([at - reach[:, :2], at + reach[:, 2:]], 1).permute(0, 2, 3, 1), out[:, 1]


class CropHead(nn.Module):
    """The main animal's mask, two cells to a patch, and whether it faces right (both logits)."""

    def __init__(self) -> None:
        super().__init__()
        self.trunk = Trunk(8, 5)

    def forward(self, tokens: torch.Tensor) -> tuple[torch.Tensor, ...]:
        unit, at = directions(tokens), places(tokens.permute(0, 3, 1, 2))
        at = at / at.mean((2, 3), keepdim=True) - 1
        central = (-6 * at.square().sum(1)).exp()[..., None, None].to(unit.dtype)
        middle = (unit * central).sum((1, 2), keepdim=True)
        like_middle = (unit * middle).sum(4) * (middle * middle).sum(4).rsqrt()
        out = self.trunk(tokens, torch.cat([seams(unit), 4 * like_middle.permute(0, 3, 1, 2) - 2, at], 1))
        weight = torch.sigmoid(out[:, :4]).mean(1).detach()
        facing = (out[:, 4] * weight).sum((1, 2)) / (weight.sum((1, 2)) + 1)
        return functional.pixel_shuffle(out[:, :4], 2)[:, 0], facing


def frame_loss(head: FrameHead, batch: dict[str, torch.Tensor]) -> torch.Tensor:
    animal, corners, fit = head(batch["tokens"])
    true, weight = batch["corners"], batch["weight"]
    starts, ends = torch.stack([corners[..., :2], true[..., :2]]), torch.stack([corners[..., 2:], true[..., 2:]])
    shared = (ends.amin(0) - starts.amax(0)).clamp(min=0).prod(-1)
    union = (ends - starts).prod(-1).sum(0) - shared
    overlap = shared / union
    misfit = 2 - overlap - union / (ends.amax(0) - starts.amin(0)).prod(-1)  # generalised intersection over union
    misjudged = functional.binary_cross_entropy_with_logits(fit, overlap.detach(), reduction="none")
    mistaken = functional.binary_cross_entropy_with_logits(animal, batch["cover"], 1 + 4 * weight)
    return 2 * mistaken + (weight * (2 * misfit + misjudged)).sum() / (weight.sum() + 1)


def crop_loss(head: CropHead, batch: dict[str, torch.Tensor]) -> torch.Tensor:
    mask, facing = head(batch["tokens"])
    turned = functional.binary_cross_entropy_with_logits(facing, (0.96 * batch["facing"] + 1) / 2)
    return functional.binary_cross_entropy_with_logits(mask, batch["mask"]) + 0.3 * turned
